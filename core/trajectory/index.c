#include "trajectory/index.h"

#include "trajectory/connection.h"

/* Goes a batch at a time, so that other processes get to write in between. */
static bool index_keys(kf_store *store, gint64 from, gint64 below, GError **error)
{
	g_autoptr(json_t) range = json_pack("{s:I, s:I, s:i}", "from", (json_int_t)from, "below",
					    (json_int_t)below, "batch", KF_INDEX_BATCH);
	/* With nothing queued, a search takes no write lock. */
	g_autoptr(json_t) queue = kf_store_row(
		store, "SELECT count(*) AS size FROM unindexed WHERE key >= :from AND key < :below",
		range, error);

	for (gint64 left = kf_json_int(queue, "size"); left > 0; left -= KF_INDEX_BATCH)
		if (!kf_store_execute(
			    store,
			    "DELETE FROM unindexed WHERE key IN (SELECT key FROM unindexed "
			    "WHERE key >= :from AND key < :below ORDER BY key LIMIT :batch)",
			    range, error))
			return false;
	return queue;
}

bool kf_index_catch_up(kf_store *store, GError **error)
{
	return index_keys(store, 0, G_MAXINT64, error);
}

bool kf_index_keep_up(kf_store *store, gint64 run, GError **error)
{
	bool may_fail = sqlite3_get_autocommit(store->db);

	return index_keys(store, run << KF_INDEX_RUN_SHIFT, (run + 1) << KF_INDEX_RUN_SHIFT,
			  may_fail ? NULL : error) ||
	       may_fail;
}

bool kf_index_compact(kf_store *store, GError **error)
{
	return kf_store_execute(store, "INSERT INTO span_index (span_index) VALUES ('optimize')",
				NULL, error);
}
