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

/* The run with just this id, or JSON null. */
json_t *kf_runs_get(kf_store *store, const char *id, GError **error);
/* Those whose ids start with PREFIX. */
bool kf_runs_count(kf_store *store, const char *prefix, size_t *count, GError **error);

/* What to list, as the user typed it. NULL or "" asks for nothing. */
typedef struct {
	const char *flow;
	const char *batch; /* its id */
	const char *status;
	const char *since, *until;  /* of the start; see kf_moment_parse() */
	const char *const *outputs; /* each NAME=VALUE, then NULL */
	const char *text;           /* words and "phrases" that one span must all have */
	gint64 before;              /* only runs with a lower number, for paging; or 0 */
	gint64 limit;               /* 0 for all */
	unsigned matches;           /* how many matching spans of each run to describe */
} kf_runs_filter;

/*
 * The runs that pass FILTER, newest first, without their workspace and setup. A bad filter is a
 * KF_ERROR_INPUT; no text is bad.
 *
 * With a text, each run also has "match_count", and in "matches" its first matching spans:
 * {"seq", "address", "type", "name", "field", "snippet", "match"}. "field" is as in
 * "results.Output", "snippet" is part of one line of it, and "match" is the part of that which
 * matched. None of it is made printable.
 */
json_t *kf_runs_search(kf_store *store, const kf_runs_filter *filter, GError **error);

/* Corrects the status in the row of a run whose process was killed, and had no chance to say so. */
bool kf_runs_correct_status(kf_store *store, json_t *run, GError **error);
