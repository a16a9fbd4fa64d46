/* Opening the database, and transactions. */
#include "lib/memory/connection.h"

#include <errno.h>

#include "lib/embed.h"

#define FORMAT_VERSION 1
#define PAUSE_MICROSECONDS 20000

KF_EMBED(kf_memory_schema, "schema.sql");

bool kf_memory_ok(const kf_memory *memory)
{
	return !memory->failed;
}

bool kf_memory_check(kf_memory *memory, int status)
{
	if (memory->failed || status == SQLITE_OK || status == SQLITE_ROW || status == SQLITE_DONE)
		return !memory->failed;

	bool is_damaged = status == SQLITE_CORRUPT || status == SQLITE_NOTADB;

	kflow_fail(memory->call, "%s: %s%s", memory->path, sqlite3_errmsg(memory->database),
		   is_damaged ? "; remove the file and run `kflow run ingest` again" : "");
	memory->failed = true;
	return false;
}

bool kf_memory_script(kf_memory *memory, const char *sql)
{
	return !memory->failed &&
	       kf_memory_check(memory, sqlite3_exec(memory->database, sql, NULL, NULL, NULL));
}

bool kf_memory_begin(kf_memory *memory)
{
	return kf_memory_script(memory, "BEGIN IMMEDIATE");
}

bool kf_memory_commit(kf_memory *memory)
{
	return kf_memory_script(memory, "COMMIT");
}

static int keep_waiting(void *call, G_GNUC_UNUSED int attempts)
{
	g_usleep(PAUSE_MICROSECONDS);
	return !kflow_cancelled(call);
}

/* SQLite does not wait by itself when two processes switch a new file to WAL at once. */
static bool use_log(kf_memory *memory)
{
	int status;

	do
		status = sqlite3_exec(memory->database, "PRAGMA journal_mode = WAL", NULL, NULL,
				      NULL);
	while (status == SQLITE_BUSY && keep_waiting(memory->call, 0));
	return kf_memory_check(memory, status);
}

static gint64 stored_version(kf_memory *memory)
{
	return kf_memory_int(memory, "PRAGMA user_version", "");
}

static bool create_tables(kf_memory *memory)
{
	if (!use_log(memory) || !kf_memory_begin(memory))
		return false;
	if (!stored_version(memory)) {
		kf_memory_script(memory, kf_memory_schema);
		kf_memory_script(memory, "PRAGMA user_version = " G_STRINGIFY(FORMAT_VERSION));
	}
	return kf_memory_commit(memory);
}

static bool prepare_file(kf_memory *memory)
{
	gint64 version = stored_version(memory);

	if (version > FORMAT_VERSION) {
		kflow_fail(memory->call, "%s was written by a later kflow; upgrade this one",
			   memory->path);
		return false;
	}
	return (version || create_tables(memory)) &&
	       kf_memory_script(memory, "PRAGMA synchronous = NORMAL;"
					"PRAGMA journal_size_limit = 67108864");
}

static void finalize(void *statement)
{
	sqlite3_finalize(statement);
}

kf_memory *kf_memory_open(kflow_call *call)
{
	const char *shared = kflow_data_folder(call);

	if (!shared)
		return NULL;

	g_autofree char *folder = g_build_filename(shared, "memory", NULL);
	if (g_mkdir_with_parents(folder, 0700) != 0) {
		kflow_fail(call, "cannot make %s: %s", folder, g_strerror(errno));
		return NULL;
	}

	g_autoptr(kf_memory) memory = g_new0(kf_memory, 1);
	memory->call = call;
	memory->path = g_build_filename(folder, "memory.db", NULL);
	memory->statements = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, finalize);
	if (!kf_memory_check(memory, sqlite3_open(memory->path, &memory->database)))
		return NULL;
	sqlite3_busy_handler(memory->database, keep_waiting, call);
	return prepare_file(memory) ? g_steal_pointer(&memory) : NULL;
}

void kf_memory_close(kf_memory *memory)
{
	if (!memory)
		return;
	g_hash_table_unref(memory->statements);
	sqlite3_close_v2(memory->database);
	g_free(memory->path);
	g_free(memory);
}

sqlite3 *kf_memory_database(kf_memory *memory)
{
	return memory->database;
}

char *kf_memory_find_bug(kf_memory *memory, const char *alias)
{
	return kf_memory_text(memory,
			      "SELECT bug FROM aliases JOIN bugs ON id = bug WHERE alias = ?", "s",
			      alias);
}

gint64 kf_memory_digest(kf_memory *memory)
{
	return kf_memory_int(memory, "SELECT digest FROM state", "");
}
