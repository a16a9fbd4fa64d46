/* A command's output, of which the start and the end are kept however much there is. */
#pragma once

#include "sandbox/run/progress.h"

#define KF_OUTPUT_LIMIT (8 << 20)

typedef struct {
	GString *text;
	guint64 dropped; /* bytes, from the middle of TEXT */
	guint64 lines;
	kf_progress *progress;
} kf_output;

/* For kf_sandbox_job: DATA is a kf_output. */
void kf_output_add(void *data, const char *bytes, size_t size);
/* Frees the text, and returns at most KF_OUTPUT_LIMIT bytes and a notice of what is left out. */
GBytes *kf_output_finish(kf_output *output);
/* The same for a lower LIMIT. */
GBytes *kf_output_cut(GBytes *text, size_t limit);
