/* Where two runs part. Spans are matched by address. */
#pragma once

#include "trajectory/store.h"

/*
 * Returns the first difference from the run OLD to the run NEW in the order of the flow, or JSON
 * null if there is none: {"address", "field", "name"?, "old"?, "new"?, "old_seq"?, "new_seq"?}.
 * "field" is a column, or a path into one as in "results.Output", or "span" if only one run has the
 * span.
 */
json_t *kf_first_difference(kf_store *store, gint64 old, gint64 new, GError **error);

/*
 * Returns the same, and appends to STEPS each span of either run in the order of the tree:
 * {"address", "nesting", "type", "name", "change", "field"?, "old"?, "new"?}. "change" is "same",
 * "added", "removed" or "changed", which has no "field" if only spans inside differ. "old" and
 * "new" are {"seq", "model"?, "time", "tokens", "cost"}, with what the spans inside spent.
 */
json_t *kf_compare_runs(kf_store *store, gint64 old, gint64 new, json_t *steps, GError **error);
