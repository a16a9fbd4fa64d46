/* How much of one file is in another. The measure is git's, so that the percentages are too. */
#pragma once

#include <glib.h>

#define KF_SAME_SCORE 60000

typedef struct kf_fingerprint kf_fingerprint;

kf_fingerprint *kf_fingerprint_new(GBytes *content);
void kf_fingerprint_free(kf_fingerprint *fingerprint);

/* Up to KF_SAME_SCORE. It is 0 if the sizes alone rule out a score of LEAST. */
int kf_fingerprint_score(const kf_fingerprint *a, const kf_fingerprint *b, int least);
