#include "interval.h"

#include <math.h>
#include <stdlib.h>

#define Z 1.959964
#define RESAMPLES 2000
#define TAIL (RESAMPLES / 40)

/* Of all ratios, or with CHANCE of as many that are drawn from them. */
static double pool(const GArray *ratios, GRand *chance)
{
	ratio sum = { 0, 0 };

	for (unsigned i = 0; i < ratios->len; i++) {
		unsigned at = chance ? (unsigned)g_rand_int_range(chance, 0, (int)ratios->len) : i;

		sum.part += g_array_index(ratios, ratio, at).part;
		sum.whole += g_array_index(ratios, ratio, at).whole;
	}
	return sum.whole ? sum.part / sum.whole : 0;
}

estimate estimate_rate(const GArray *ratios)
{
	double n = ratios->len, rate = pool(ratios, NULL);
	double middle = (rate * n + Z * Z / 2) / (n + Z * Z);
	double reach = Z * sqrt(n * rate * (1 - rate) + Z * Z / 4) / (n + Z * Z);

	return (estimate){ rate, fmax(0, middle - reach), fmin(1, middle + reach) };
}

static int ascending(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) -
	       (*(const double *)a < *(const double *)b);
}

estimate estimate_ratio(const GArray *ratios)
{
	g_autoptr(GRand) chance = g_rand_new_with_seed(1);
	double values[RESAMPLES];

	if (ratios->len < 2)
		return (estimate){ pool(ratios, NULL), NAN, NAN };
	for (unsigned i = 0; i < RESAMPLES; i++)
		values[i] = pool(ratios, chance);
	qsort(values, RESAMPLES, sizeof(*values), ascending);
	return (estimate){ pool(ratios, NULL), values[TAIL], values[RESAMPLES - 1 - TAIL] };
}
