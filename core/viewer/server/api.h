/* What the page may ask the server. docs/viewer.md lists the paths. */
#pragma once

#include "trajectory/store.h"

/*
 * The answer to a GET of PATH, whose QUERY is an object of strings, and its media type. Fails with
 * KF_ERROR_INPUT if there is no such path, run, span or file.
 */
GBytes *kf_api_get(kf_store *store, const char *path, const json_t *query, const char **type,
		   GError **error);
