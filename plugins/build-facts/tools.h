#pragma once

#include <glib.h>
#include <kflow/plugin.h>

#include "lib/fields.h"

extern const kflow_tool layout_tool, config_tool;

/* The text of a .config on the host. NULL after a mistake. */
char *read_config_file(kflow_call *call, const char *path);
