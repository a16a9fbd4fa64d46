/* 95% confidence intervals for a ratio of sums, to which each case adds one pair. */
#pragma once

#include <glib.h>

typedef struct {
	double part, whole;
} ratio;

typedef struct {
	double value, low, high; /* the last two are NAN if one case is all there is to go by */
} estimate;

/* Both take at least one ratio. Wilson's interval, where each part is 0 or 1 of a whole of 1. */
estimate estimate_rate(const GArray *ratios);
/* The percentile bootstrap over cases, with a fixed seed. */
estimate estimate_ratio(const GArray *ratios);
