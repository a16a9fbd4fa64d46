/* Whether two crashes are one bug, from their backtraces. docs/reproduce.md has the rules. */
#pragma once

#include "lib/crash/crash.h"

/* From the worst to the best. */
typedef enum {
	KF_MATCH_NONE,
	KF_MATCH_UNRELATED,
	KF_MATCH_SAME_BUG,
	KF_MATCH_EXACT
} kf_match;

/* "none", "unrelated", "same-bug" or "exact". */
const char *kf_match_name(kf_match match);
kf_match kf_match_named(const char *name);

/* The order of the two does not matter. *REASON, unless NULL, gets a clause such as "it is ...". */
kf_match kf_crash_compare(const kf_crash *a, const kf_crash *b, const char **reason);

/* The innermost frame of STACK that is more than a service to its caller, or NULL. */
const kf_frame *kf_stack_owner(const GPtrArray *stack);
