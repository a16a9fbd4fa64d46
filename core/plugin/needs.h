/* The KFLOW_NEEDS_* flags in words. */
#pragma once

#include <kflow/plugin.h>

#include "base/json.h"

/* ["read", "cache", ...] */
json_t *kf_needs_list(unsigned needs);
/* Fails, naming the flag to add, unless DECLARED has all of WANTED. */
bool kf_needs_check(unsigned declared, unsigned wanted, GError **error);
