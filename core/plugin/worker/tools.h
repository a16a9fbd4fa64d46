/* The tools of the loaded plugin, in this kflow's layout whatever header it was built with. */
#pragma once

#include <kflow/plugin.h>

#include "base/json.h"

/* Loads the plugin, which runs its constructors, and returns an array of kflow_tool. */
GArray *kf_tools_load(const char *path, GError **error);
const kflow_tool *kf_tools_find(const GArray *tools, const char *name, GError **error);
/* See plugin/description.h. */
json_t *kf_tools_describe(const GArray *tools, GError **error);
