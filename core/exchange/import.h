/* Taking in a trajectory from a file, in which nothing is trusted. See docs/import-export.md. */
#pragma once

#include "trajectory/store.h"

#define KF_IMPORT_SIZE_LIMIT (1 << 30)

/*
 * Tells the form from the content, and returns a bundle (see bundle.h) that has been checked. A NUL
 * must follow the text. Fails with KF_ERROR_INPUT.
 */
json_t *kf_import_read(const char *text, size_t size, GError **error);

/*
 * Stores all of BUNDLE or nothing, and returns the run's id. ID may be NULL. Unless it is TRUSTED,
 * the run is marked so that the engine takes no path and no server from it.
 */
char *kf_import_store(kf_store *store, json_t *bundle, const char *id, bool trusted,
		      GError **error);
/*
 * For a run of the user's own that has gone on elsewhere: BUNDLE takes the place of the run with
 * its id, unless that has finished. Returns the row that the store then has.
 */
json_t *kf_import_update(kf_store *store, json_t *bundle, GError **error);
