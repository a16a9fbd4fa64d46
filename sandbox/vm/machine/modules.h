/* Which kernel modules to load, and in what order. It takes no depmod. */
#pragma once

#include "base/json.h"

/*
 * The contents (GBytes) of the modules NAMES, each after those that it depends on. PATHS lists the
 * files that there are. No NAMES means all; a name with no file is taken to be built in.
 */
GPtrArray *kf_modules_in_order(const json_t *paths, const json_t *names, GError **error);
