#pragma once

#include "workspace/workspace.h"

/*
 * Turns UPPER, which holds what a command wrote over the source, into edits: all of them or none.
 * Returns the paths of the files that now differ, sorted.
 */
json_t *kf_edits_take(kf_workspace *workspace, const char *upper, GError **error);
