/* Tells the user about long work: nothing at first, then a line at growing intervals. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
	const char *label;
	void (*hear)(void *data, const char *line); /* may be NULL */
	void *data;
	gint64 started, said;
} kf_progress;

bool kf_progress_is_due(kf_progress *progress);
/* Says "LABEL (TIME): TEXT". */
void kf_progress_say(kf_progress *progress, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* For kf_layer_draft(). */
void kf_progress_waiting(void *progress);
