/* A run and its viewer as one file that works offline. */
#pragma once

#include <stdio.h>

#include "trajectory/store.h"

/* RUN is a row of `runs`. Holds one span or attachment in memory at a time, beside the outline. */
bool kf_export_html(kf_store *store, const json_t *run, FILE *out, GError **error);
