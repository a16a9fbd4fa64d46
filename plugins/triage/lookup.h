/* Whether the tree has the names that a model gave. */
#pragma once

#include <glib.h>
#include <kflow/plugin.h>

/*
 * Both take out of MISSING (char *, not owned) the names that the tree has, and add to KNOWN
 * (char *, owned) names that a wrong one may have been meant for.
 */
bool lookup_symbols(kflow_call *call, GPtrArray *missing, GPtrArray *known);
bool lookup_configs(kflow_call *call, GPtrArray *missing, GPtrArray *known);

/* In the same way, moves from NAMES those that a changed file has as inline functions or macros. */
bool lookup_inlines(kflow_call *call, GPtrArray *names, GPtrArray *inlines);
