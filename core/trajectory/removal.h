/* Deleting runs. */
#pragma once

#include "trajectory/store.h"

/* Deletes a run with all that it has in the store. The caller holds its lock. */
bool kf_runs_remove(kf_store *store, gint64 number, GError **error);
/* After REMOVED runs are gone: deletes the content that only they used, and shrinks the file. */
bool kf_store_reclaim(kf_store *store, size_t removed, GError **error);
/* The bytes of the database. */
gint64 kf_store_size(kf_store *store);
