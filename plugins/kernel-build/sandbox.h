/* Small helpers around kflow_sandbox_run(). */
#pragma once

#include <glib.h>
#include <kflow/plugin.h>

#include "lib/build/diagnostics.h"
#include "lib/fields.h"

/* Whether the sandbox has all PROGRAMS, which it takes. FOLDERS may be NULL. Runs nothing. */
bool has_programs(kflow_call *call, json_t *programs, const json_t *folders);

/* As kflow_sandbox_run(), but it also fails if the machine, not the tree, stopped the command. */
json_t *run_command(kflow_call *call, const json_t *request);

/* Of a reply, which may be NULL. */
bool succeeded(const json_t *reply);
/* A file that the request named in Read, or "". */
const char *file_in(const json_t *reply, const char *name);
/* The host's path of one that it named in Locate, or "". */
const char *path_in(const json_t *reply, const char *name);
/* There are errors if, and only if, the command failed. */
kf_diagnostics diagnostics_in(const json_t *reply);
bool attach_log(kflow_call *call, const char *name, const json_t *reply);

/* Takes VALUE. */
static inline void put(json_t *object, const char *key, json_t *value)
{
	json_object_set_new(object, key, value);
}
