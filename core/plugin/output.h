/* What a worker prints. It goes to a pipe of its own, of which only the end is kept. */
#pragma once

#include "base/error.h"

#define KF_OUTPUT_LIMIT (16 << 20)

typedef struct kf_output kf_output;

/* *writer is the end for the worker. With ECHO, all that comes is also shown to the user. */
kf_output *kf_output_new(bool echo, int *writer, GError **error);
void kf_output_free(kf_output *output);

/* Forgets what has been printed. */
void kf_output_reset(kf_output *output);
/* Whether more than KF_OUTPUT_LIMIT came since the last reset. Nothing is read after that. */
bool kf_output_overflowed(const kf_output *output);
/* The last lines, safe to print. */
char *kf_output_tail(kf_output *output);
