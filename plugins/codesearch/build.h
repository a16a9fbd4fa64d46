#pragma once

#include "table.h"

/* Writes a table of the workspace. Only files whose content EARLIER, or NULL, lacks are parsed. */
bool table_build(kflow_call *call, const char *path, const table *earlier);
