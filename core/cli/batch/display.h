/* Shows a batch: its results on standard output, its progress and a summary on standard error. */
#pragma once

#include "batch/batch.h"
#include "cli/launch/launch.h"

typedef struct kf_batch_display kf_batch_display;

kf_batch_display *kf_batch_display_new(const kf_launch *launch, const kf_batch *batch);
void kf_batch_display_free(kf_batch_display *display);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kf_batch_display, kf_batch_display_free)

kf_batch_observer kf_batch_display_observer(kf_batch_display *display);
/* Prints the summary, and returns the exit status. ERROR may be NULL. */
kf_exit kf_batch_display_finish(kf_batch_display *display, const GError *error);
