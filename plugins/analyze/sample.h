/* Numbers to take a median or a mean of. One that is not known is NAN, and is not counted. */
#pragma once

#include <glib.h>

typedef struct {
	GArray *values;
	double sum;
} sample;

void sample_add(sample *numbers, double value);
unsigned sample_size(const sample *numbers);
/* All three return NAN if there is nothing to go by. */
double sample_median(sample *numbers);
double sample_mean(const sample *numbers);
double percent(double part, double whole);

void sample_clear(sample *numbers);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(sample, sample_clear)
