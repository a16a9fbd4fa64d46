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
