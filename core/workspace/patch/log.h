/* The output of `git show` and `git log -p`. */
#pragma once

#include "workspace/patch/patch.h"

bool kf_log_begins(kf_span text);
/* Adds the commits that have a diff to PATCHES, oldest first. */
bool kf_log_read(GBytes *log, GPtrArray *patches, GError **error);

/* Positive if the blobs that PATCHES name lead from the first to the last; negative if back. */
int kf_log_direction(const GPtrArray *patches);
void kf_log_reverse(GPtrArray *patches);
