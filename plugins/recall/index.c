#include "index.h"

#include "lib/embed.h"

/* Raise it when schema.sql changes, or anything that decides what goes into a row. */
#define INDEX_VERSION 2
#define BUGS_PER_COMMIT 500

KF_EMBED(recall_schema, "schema.sql");

/* The one table that outlives a change of version. PROBE tells which model made the vectors. */
static const char state_schema[] = "CREATE TABLE IF NOT EXISTS recall_state "
				   "(version INTEGER, taxonomy TEXT, digest INTEGER, probe BLOB)";

static bool has_tables(kf_memory *memory, const kf_taxonomy *taxonomy)
{
	return kf_memory_int(memory, "SELECT 1 FROM sqlite_schema WHERE name = 'recall_state'",
			     "") &&
	       kf_memory_int(memory,
			     "SELECT 1 FROM recall_state WHERE version = ? AND taxonomy = ?", "is",
			     INDEX_VERSION, taxonomy->fingerprint);
}

static bool is_current(kf_memory *memory, const kf_taxonomy *taxonomy)
{
	return has_tables(memory, taxonomy) &&
	       kf_memory_int(memory, "SELECT 1 FROM recall_state JOIN state USING (digest)", "");
}

static void create_tables(kf_memory *memory, const kf_taxonomy *taxonomy)
{
	kf_memory_script(memory, state_schema);
	kf_memory_script(memory, recall_schema);
	kf_memory_script(memory, "DELETE FROM recall_state");
	kf_memory_run(memory, "INSERT INTO recall_state (version, taxonomy) VALUES (?, ?)", "is",
		      INDEX_VERSION, taxonomy->fingerprint);
}

/* Drops the rows that are out of date, and lists the bugs that have none. */
static GPtrArray *list_missing(kf_memory *memory)
{
	GPtrArray *missing = g_ptr_array_new_with_free_func(g_free);

	kf_memory_script(memory, "DELETE FROM recall_instances WHERE digest IS NOT "
				 "(SELECT digest FROM bugs WHERE id = bug)");
	kf_each_row(row, memory,
		    "SELECT bug FROM fixes WHERE bug NOT IN (SELECT bug FROM recall_instances) "
		    "ORDER BY bug",
		    "")
		g_ptr_array_add(missing, g_strdup(kf_row_text(row, 0)));
	return missing;
}

/* Commits now and then. Returns true, inside a transaction, if nobody wrote in between. */
static bool add_missing(kflow_call *call, kf_memory *memory, const kf_taxonomy *taxonomy,
			unsigned *indexed)
{
	g_autoptr(GPtrArray) missing = list_missing(memory);
	gint64 version = kf_memory_int(memory, "PRAGMA data_version", "");

	for (unsigned i = 0; i < missing->len; i++) {
		index_add_bug(memory, taxonomy, missing->pdata[i]);
		if (++*indexed % BUGS_PER_COMMIT)
			continue;
		kflow_progress(call, "indexed %u of %u bugs", i + 1, missing->len);
		if (!kf_memory_commit(memory) || kflow_cancelled(call) ||
		    !kf_memory_begin(memory) ||
		    version != kf_memory_int(memory, "PRAGMA data_version", ""))
			return false;
	}
	return true;
}

bool index_update(kflow_call *call, kf_memory *memory, const kf_taxonomy *taxonomy,
		  unsigned *indexed)
{
	*indexed = 0;
	if (is_current(memory, taxonomy))
		return true;

	kf_memory_begin(memory);
	do {
		if (!kf_memory_ok(memory) || kflow_cancelled(call))
			return false;
		if (!has_tables(memory, taxonomy))
			create_tables(memory, taxonomy);
		kf_memory_script(memory, "UPDATE recall_state SET digest = NULL");
	} while (!add_missing(call, memory, taxonomy, indexed));

	/* A term is found soonest in one segment. Merging them costs as much as the whole index. */
	if (*indexed >= BUGS_PER_COMMIT)
		kf_memory_script(memory,
				 "INSERT INTO recall_search (recall_search) VALUES ('optimize')");
	kf_memory_script(memory, "UPDATE recall_state SET digest = (SELECT digest FROM state)");
	return kf_memory_commit(memory);
}
