#include "trajectory/removal.h"

#include "trajectory/connection.h"
#include "trajectory/index.h"

/* Compacting rewrites the whole index. A large one is left to its own merges after a small loss. */
#define SMALL_INDEX_PAGES 8192
#define WORTHWHILE_SHARE 20
#define CHECKPOINT_TIMEOUT_MS 2000

bool kf_runs_remove(kf_store *store, gint64 number, GError **error)
{
	g_autoptr(json_t) key = json_pack("{s:I}", "number", (json_int_t)number);

	return kf_store_execute(store, "DELETE FROM runs WHERE number = :number", key, error);
}

static bool compact_index(kf_store *store, size_t removed, GError **error)
{
	g_autoptr(json_t) left = kf_store_row(
		store,
		"SELECT count(*) AS runs, (SELECT count(*) FROM span_index_data) AS pages FROM runs",
		NULL, error);

	if (kf_json_int(left, "pages") > SMALL_INDEX_PAGES &&
	    (size_t)kf_json_int(left, "runs") > removed * WORTHWHILE_SHARE)
		return true;
	return left && kf_index_compact(store, error);
}

bool kf_store_reclaim(kf_store *store, size_t removed, GError **error)
{
	if (!kf_store_execute(store,
			      "DELETE FROM blobs WHERE id IN "
			      "(SELECT id FROM blobs EXCEPT SELECT blob FROM run_blobs)",
			      NULL, error) ||
	    !compact_index(store, removed, error) ||
	    !kf_store_execute(store, "PRAGMA incremental_vacuum", NULL, error))
		return false;

	/* If a reader is in the way, the file shrinks at a later checkpoint. */
	sqlite3_busy_timeout(store->db, CHECKPOINT_TIMEOUT_MS);
	sqlite3_wal_checkpoint_v2(store->db, NULL, SQLITE_CHECKPOINT_TRUNCATE, NULL, NULL);
	sqlite3_busy_timeout(store->db, KF_BUSY_TIMEOUT_MS);
	return true;
}

gint64 kf_store_size(kf_store *store)
{
	g_autoptr(json_t) row = kf_store_row(
		store,
		"SELECT page_count * page_size AS size FROM pragma_page_count, pragma_page_size",
		NULL, NULL);

	return kf_json_int(row, "size");
}
