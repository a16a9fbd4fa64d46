/* Shows a run on standard error as it goes: plain lines, and on a terminal a live one below. */
#pragma once

#include "engine/run.h"

typedef struct kf_progress kf_progress;

kf_progress *kf_progress_new(void);
void kf_progress_free(kf_progress *progress);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kf_progress, kf_progress_free)

kf_run_observer kf_progress_observer(kf_progress *progress);
