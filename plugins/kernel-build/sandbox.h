/* Small helpers around kflow_sandbox_run(). */
#pragma once

#include <glib.h>
#include <kflow/plugin.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* Whether the sandbox has all PROGRAMS, which it takes. FOLDERS may be NULL. Runs nothing. */
bool has_programs(kflow_call *call, json_t *programs, const json_t *folders);

/* Of a reply, which may be NULL. */
bool succeeded(const json_t *reply);
/* A file that the request named in Read, or "". */
const char *file_in(const json_t *reply, const char *name);
/* Fails the call if it is the machine, not the tree, that stopped the command. */
bool check_machine(kflow_call *call, const json_t *reply);
