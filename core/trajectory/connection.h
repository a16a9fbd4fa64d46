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

/* Sets *error from SQLite's latest. */
bool kf_store_fail(kf_store *store, GError **error);
