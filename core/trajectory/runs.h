/* The rows of the table `runs`. */
#pragma once

#include "trajectory/store.h"

/*
 * Adds a run of FLOW, locked, and returns its row. ID is made up if it is NULL. To be called in a
 * transaction, so that nobody sees the run without its lock.
 */
json_t *kf_runs_add(kf_store *store, const char *id, const char *flow, GError **error);
/* Writes all that can change about a run from its row. */
bool kf_runs_update(kf_store *store, const json_t *run, GError **error);
/* Writes only its time, tokens and cost. */
bool kf_runs_update_spending(kf_store *store, const json_t *run, GError **error);

/* NAME is an id, a unique prefix of one, or "last". Fails with KF_ERROR_INPUT. */
json_t *kf_runs_find(kf_store *store, const char *name, GError **error);
/* The newest LIMIT runs, newest first, without their setup. */
json_t *kf_runs_list(kf_store *store, gint64 limit, GError **error);
