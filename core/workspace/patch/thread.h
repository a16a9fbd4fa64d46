/* Choosing, from a thread or a folder, the patches that its reader means. */
#pragma once

#include "workspace/patch/letter.h"

/* Adds the newest complete version to SERIES, with notes on all that was left. */
bool kf_thread_choose(const GPtrArray *letters, kf_mime *mime, kf_series *series, GError **error);
