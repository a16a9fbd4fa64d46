/* What the files that make up the store share. */
#pragma once

#include <sqlite3.h>

#include "trajectory/store.h"

struct kf_store {
	sqlite3 *db;
	char *path;
	GHashTable *statements; /* by their SQL */
	int lock_fd;
	GHashTable *locked_runs;
};

/* How long a statement waits for another process that is writing. */
#define KF_BUSY_TIMEOUT_MS (5 * 60 * 1000)

/* Sets *error from SQLite's latest. */
bool kf_store_fail(kf_store *store, GError **error);
