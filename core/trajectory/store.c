/* Opening the store, and its locks. */
#include <fcntl.h>
#include <sys/stat.h>

#include "base/files.h"
#include "base/util.h"
#include "trajectory/connection.h"
#include "trajectory/tables.h"

/* Each run has a byte in the lock file. Runs count from 1, which leaves this one for opening. */
#define OPENING_LOCK 0
/* Far beyond any run's. */
#define FIRST_NAME_LOCK ((gint64)1 << 62)

bool kf_store_fail(kf_store *store, GError **error)
{
	int code = sqlite3_errcode(store->db);

	if (code == SQLITE_FULL || code == SQLITE_IOERR)
		return kf_fail(error, KF_ERROR_PAUSED, "cannot write %s: %s; free some disk space",
			       store->path, sqlite3_errmsg(store->db));
	if (code == SQLITE_NOTADB || code == SQLITE_CORRUPT)
		return kf_fail(error, KF_ERROR_FAILED, "%s: %s; move it aside to start a new one",
			       store->path, sqlite3_errmsg(store->db));
	return kf_fail(error, KF_ERROR_FAILED, "%s: %s", store->path, sqlite3_errmsg(store->db));
}

static bool set_lock(kf_store *store, int command, short type, gint64 byte)
{
	struct flock lock = { .l_type = type, .l_start = byte, .l_len = 1 };

	return TEMP_FAILURE_RETRY(fcntl(store->lock_fd, command, &lock)) == 0;
}

bool kf_store_lock_run(kf_store *store, gint64 number)
{
	return set_lock(store, F_OFD_SETLK, F_WRLCK, number) &&
	       g_hash_table_add(store->locked_runs, GSIZE_TO_POINTER(number));
}

void kf_store_unlock_run(kf_store *store, gint64 number)
{
	g_hash_table_remove(store->locked_runs, GSIZE_TO_POINTER(number));
	set_lock(store, F_OFD_SETLK, F_UNLCK, number);
}

bool kf_store_run_is_locked(kf_store *store, gint64 number)
{
	struct flock lock = { .l_type = F_WRLCK, .l_start = number, .l_len = 1 };

	return g_hash_table_contains(store->locked_runs, GSIZE_TO_POINTER(number)) ||
	       (fcntl(store->lock_fd, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK);
}

bool kf_store_lock_name(kf_store *store, const char *name)
{
	return set_lock(store, F_OFD_SETLK, F_WRLCK, FIRST_NAME_LOCK + g_str_hash(name));
}

static bool run_script(kf_store *store, const char *sql, GError **error)
{
	return sqlite3_exec(store->db, sql, NULL, NULL, NULL) == SQLITE_OK ||
	       kf_store_fail(store, error);
}

static bool migrate_from(kf_store *store, unsigned version, GError **error)
{
	g_autofree char *script =
		g_strdup_printf("BEGIN IMMEDIATE; %s PRAGMA user_version = %u;"
				"PRAGMA application_id = %d; COMMIT",
				kf_store_migrations[version], version + 1, KF_STORE_APPLICATION_ID);

	return run_script(store, "PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL",
			  error) &&
	       run_script(store, script, error);
}

static bool bring_up_to_date(kf_store *store, GError **error)
{
	json_int_t newest = g_strv_length((char **)kf_store_migrations);
	g_autoptr(json_t) header =
		kf_store_row(store,
			     "SELECT *, (SELECT count(*) FROM sqlite_schema) AS tables "
			     "FROM pragma_user_version, pragma_application_id",
			     NULL, error);
	if (!header)
		return false;

	json_int_t version = kf_json_int(header, "user_version");
	if (version < 0 || (kf_json_int(header, "tables") &&
			    kf_json_int(header, "application_id") != KF_STORE_APPLICATION_ID))
		return kf_fail(error, KF_ERROR_FAILED, "%s is not kflow's; move it aside",
			       store->path);
	if (version > newest)
		return kf_fail(error, KF_ERROR_FAILED,
			       "%s was written by a newer kflow; upgrade, or set KFLOW_HOME",
			       store->path);

	for (; version < newest; version++)
		if (!migrate_from(store, version, error))
			return false;
	return true;
}

static void sql_is_locked(sqlite3_context *call, G_GNUC_UNUSED int count, sqlite3_value **number)
{
	sqlite3_result_int(call, kf_store_run_is_locked(sqlite3_user_data(call),
							sqlite3_value_int64(*number)));
}

static bool open_database(kf_store *store, GError **error)
{
	/* The folder need not be private: with the prefix ~/.local, installing has made it. */
	mknod(store->path, S_IFREG | 0600, 0);
	if (sqlite3_open(store->path, &store->db) != SQLITE_OK)
		return kf_store_fail(store, error);
	sqlite3_busy_timeout(store->db, KF_BUSY_TIMEOUT_MS);
	sqlite3_create_function(store->db, "is_locked", 1, SQLITE_UTF8, store, sql_is_locked, NULL,
				NULL);

	/*
	 * With NORMAL a commit survives kill -9. A power cut may cost the last few, never the file.
	 * REPLACE tells the search index of the old row only if triggers are recursive.
	 */
	return run_script(store,
			  "PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON;"
			  "PRAGMA recursive_triggers = ON",
			  error) &&
	       bring_up_to_date(store, error);
}

kf_store *kf_store_open(GError **error)
{
	g_autofree char *folder = kf_home_folder(KF_HOME_DATA, "", error);

	return folder ? kf_store_open_in(folder, error) : NULL;
}

kf_store *kf_store_open_in(const char *folder, GError **error)
{
	g_autofree char *lock_path = g_build_filename(folder, "trajectories.lock", NULL);
	g_autoptr(kf_store) store = g_new0(kf_store, 1);

	store->path = g_build_filename(folder, "trajectories.db", NULL);
	store->statements = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
						  (GDestroyNotify)(void (*)(void))sqlite3_finalize);
	store->locked_runs = g_hash_table_new(NULL, NULL);
	store->lock_fd = open(lock_path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);

	/* SQLite does not wait for another process that is switching a new file to WAL. */
	if (store->lock_fd < 0 || !set_lock(store, F_OFD_SETLKW, F_WRLCK, OPENING_LOCK)) {
		kf_fail_errno(error, "cannot lock %s", lock_path);
		return NULL;
	}
	if (!open_database(store, error))
		return NULL;
	set_lock(store, F_OFD_SETLK, F_UNLCK, OPENING_LOCK);
	return g_steal_pointer(&store);
}

void kf_store_close(kf_store *store)
{
	if (!store)
		return;
	g_hash_table_unref(store->statements);
	g_hash_table_unref(store->locked_runs);
	sqlite3_close(store->db);
	kf_close(&store->lock_fd);
	g_free(store->path);
	g_free(store);
}
