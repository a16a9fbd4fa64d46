/* Comparing a replay with a recording of aflow's, whose prompts and actions are never kflow's. */
#pragma once

#include "trajectory/store.h"

/*
 * As kf_first_difference(), but looks only at the models' tool calls and the flow's outputs, and
 * only at results that OLD has. Null equals an empty list there, as it does in Go.
 */
json_t *kf_foreign_difference(kf_store *store, gint64 old, gint64 new, GError **error);
