#include "training.h"

/* Two bugs with one mark are related. */
static const char select_marks[] =
	"SELECT bug, 'hash ' || substr(hash, 1, 12) FROM fixes WHERE hash IS NOT NULL"
	" UNION ALL SELECT bug, 'title ' || lower(title) FROM fixes WHERE title != ''"
	" UNION ALL SELECT bug, 'mail ' || message FROM parts";

static const char select_dates[] = "SELECT bug, date FROM fixes"
				   " UNION ALL SELECT bug, date FROM versions"
				   " UNION ALL SELECT bug, date FROM reviews";

static const char *root_of(GHashTable *parents, const char *bug)
{
	for (const char *parent; (parent = g_hash_table_lookup(parents, bug));)
		bug = parent;
	return bug;
}

/* Maps a bug to a relative, so that all of a family lead to one of them. */
static GHashTable *link_relatives(kf_memory *memory)
{
	g_autoptr(GHashTable) first =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	GHashTable *parents = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);

	kf_each_row(row, memory, select_marks, "") {
		const char *bug = kf_row_text(row, 0), *mark = kf_row_text(row, 1);
		const char *relative = g_hash_table_lookup(first, mark);
		const char *own = root_of(parents, bug);
		const char *other = relative ? root_of(parents, relative) : own;

		if (!relative)
			g_hash_table_insert(first, g_strdup(mark), g_strdup(bug));
		if (!g_str_equal(own, other))
			g_hash_table_insert(parents, g_strdup(own), g_strdup(other));
	}
	return parents;
}

static void clear_family(void *data)
{
	json_decref(((family *)data)->ids);
}

static void release_family(void *data)
{
	g_rc_box_release_full(data, clear_family);
}

static family *family_of(GHashTable *families, GHashTable *parents, const char *bug)
{
	family *found = g_hash_table_lookup(families, bug);
	const char *root = root_of(parents, bug);

	if (found)
		return found;
	if (root == bug) {
		found = g_rc_box_new0(family);
		found->ids = json_array();
	} else {
		found = g_rc_box_acquire(family_of(families, parents, root));
	}
	g_hash_table_insert(families, g_strdup(bug), found);
	return found;
}

GHashTable *families_load(kf_memory *memory)
{
	g_autoptr(GHashTable) parents = link_relatives(memory);
	GHashTable *families =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, release_family);

	kf_each_row(row, memory, "SELECT bug, alias FROM aliases ORDER BY alias", "")
		json_array_append_new(family_of(families, parents, kf_row_text(row, 0))->ids,
				      json_string(kf_row_text(row, 1)));
	kf_each_row(row, memory, select_dates, "") {
		family *relatives = family_of(families, parents, kf_row_text(row, 0));

		relatives->latest = MAX(relatives->latest, kf_row_int(row, 1));
	}
	return families;
}
