/* The functions that stand for a definition with no address of its own. */
#pragma once

#include "change.h"

/*
 * Gives each of WANTED (changed_definition) the nearest functions that use it, directly or through
 * other inline functions and macros, and adds their options to the plan.
 */
bool users_find(change *c, const GPtrArray *wanted);
