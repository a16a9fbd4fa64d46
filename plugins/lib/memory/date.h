#pragma once

#include <glib.h>
#include <kflow/plugin.h>

/* Reads the argument NAME, a day such as 2024-01-31, as its first second. It is 0 if left out. */
bool kf_date_argument(kflow_call *call, const json_t *args, const char *name, gint64 *date);
