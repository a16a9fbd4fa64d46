/* What can be told from a run's outline, as kf_spans_outline() returns it. */
#pragma once

#include "base/json.h"

/*
 * Gives each span "descendants", a count, and with its own and theirs together "total_tokens",
 * "total_cost" and "total_errors".
 */
void kf_outline_add_totals(json_t *outline);

/*
 * The deepest span that caused the run to stop, or in which it was killed. If there is none, then
 * the first failure that the flow went on from, and failing that the first mistake of a model;
 * these set *recovered. Borrowed, and NULL if nothing went wrong. STATUS is the run's.
 */
json_t *kf_outline_failure(const json_t *outline, const char *status, bool *recovered);
