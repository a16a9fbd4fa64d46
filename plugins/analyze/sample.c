#include "sample.h"

#include <math.h>

void sample_add(sample *numbers, double value)
{
	if (isnan(value))
		return;
	if (!numbers->values)
		numbers->values = g_array_new(FALSE, FALSE, sizeof(double));
	g_array_append_val(numbers->values, value);
	numbers->sum += value;
}

unsigned sample_size(const sample *numbers)
{
	return numbers->values ? numbers->values->len : 0;
}

static int ascending(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) -
	       (*(const double *)a < *(const double *)b);
}

double sample_median(sample *numbers)
{
	unsigned size = sample_size(numbers);

	if (!size)
		return NAN;
	g_array_sort(numbers->values, ascending);
	return (g_array_index(numbers->values, double, (size - 1) / 2) +
		g_array_index(numbers->values, double, size / 2)) /
	       2;
}

double sample_mean(const sample *numbers)
{
	return numbers->values ? numbers->sum / numbers->values->len : NAN;
}

double percent(double part, double whole)
{
	return whole ? 100 * part / whole : NAN;
}

void sample_clear(sample *numbers)
{
	g_clear_pointer(&numbers->values, g_array_unref);
}
