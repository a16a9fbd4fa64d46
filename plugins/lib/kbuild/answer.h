/* What a condition means for the target, in a word and in a sentence. */
#pragma once

#include "lib/kbuild/kbuild.h"
#include "lib/kconfig/plan.h"

typedef enum {
	KF_COMPILED,
	KF_NOT_COMPILED,
	KF_UNCERTAIN
} kf_verdict;

/*
 * Fills PLAN, a new one, if it finds a way to meet the condition. Appends the reason to WHY, as a
 * clause such as "compiled if NET && L2TP".
 */
kf_verdict kf_kbuild_answer(kf_kbuild *kbuild, kf_plan *plan, const kf_condition *when,
			    GString *why);

/* Appends the plan's options of one value (kf_plan_options()) to a list of strings, and returns it.
 */
json_t *kf_plan_to_json(const kf_plan *plan, unsigned value, json_t *list);
