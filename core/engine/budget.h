/* A budget of time. The rest of budget.c is in scope.h. */
#pragma once

#include "base/error.h"

/*
 * Calls FUNCTION, and pauses it after LEFT seconds of a budget of SECONDS, which the user raises
 * with KNOB. 0 SECONDS is none.
 */
bool kf_budget_within(double seconds, double left, const char *knob,
		      bool (*function)(void *data, GError **error), void *data, GError **error);
