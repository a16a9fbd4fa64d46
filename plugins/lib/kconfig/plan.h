/* Finds what to change in defconfig so that conditions hold after `make olddefconfig`. */
#pragma once

#include "lib/kconfig/options.h"

typedef struct kf_plan kf_plan;

kf_plan *kf_plan_new(kf_options *options);
void kf_plan_free(kf_plan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kf_plan, kf_plan_free)

/*
 * Extends the plan to meet one of CONDITION's terms, but for its unknowns, and returns that. If it
 * finds no way that keeps the earlier ones met, it changes nothing and returns NULL.
 */
const kf_term *kf_plan_add(kf_plan *plan, const kf_condition *condition);
/* For a term that it found no way to: turns its options on anyway. Another toolchain may do. */
void kf_plan_insist(kf_plan *plan, const kf_term *term);

/*
 * The options (const char *) to give a value, KF_BUILT_IN, KF_MODULE or KF_OFF. Each comes after
 * those that it depends on. They include dependencies that defconfig has, as other configs may not.
 */
GPtrArray *kf_plan_options(const kf_plan *plan, unsigned value);
