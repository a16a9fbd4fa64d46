/* A batch's figures in words. ELAPSED is in microseconds. */
#pragma once

#include "batch/batch.h"

/* "412/1000, 3 failed, 32 running, 81000 tokens, about 4m10s left". */
char *kf_summary_progress(const kf_batch_tally *tally, gint64 elapsed);

/* Counts in VALUES how often each output has each value, while it has only a few short ones. */
void kf_summary_count(json_t *values, const json_t *outputs);
void kf_summary_print(const char *id, const kf_batch_tally *tally, const json_t *values,
		      gint64 elapsed);
