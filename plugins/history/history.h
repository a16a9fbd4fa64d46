/* Runs git in a sandbox, where HEAD is the workspace's commit and there is no other ref. */
#pragma once

#include <glib.h>
#include <kflow/plugin.h>

#include "lib/fields.h"

#define MOST_LINES 1000
/* As in a Fixes tag. */
#define ABBREV "--abbrev=12"

extern const kflow_tool log_tool, show_tool, blame_tool, fixes_tool;

/*
 * Runs the shell's SCRIPT, a constant, with the list ARGUMENTS as "$@" and FILES, which may be
 * NULL, in /in. Returns the sandbox's reply. That git gave up is the caller's mistake.
 */
json_t *run_git(kflow_call *call, const char *script, const json_t *arguments, json_t *files);

/* Adds one argument. Text from a caller must follow an option's name in it, or come after "--". */
void add_argument(json_t *arguments, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The argument NAME as a plain path within the tree, perhaps "". NULL after a mistake. */
char *path_argument(kflow_call *call, const json_t *args, const char *name);

/* {"Output": TEXT}, cut at MOST_LINES with a notice that ends in ADVICE. */
json_t *output_of(const char *text, const char *advice);

/*
 * What git blame prints for the file as SIDE has it, so that lines which the change or an edit
 * made belong to no commit. NULL with a mistake if the whole file is theirs.
 */
char *blame(kflow_call *call, kflow_side side, const char *path, const json_t *options);
