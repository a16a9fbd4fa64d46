/* A small network that scores a candidate by its features. fit.py makes its weights. */
#include <math.h>
#include <string.h>

#include "candidates.h"
#include "lib/embed.h"

#define RANKER_FORMAT 1

KF_EMBED(recall_ranker, "ranker.json");

/* score = the sum over units of output * max(0, bias + weights . features) */
typedef struct {
	double weights[FEATURE_COUNT], bias, output;
} unit;

static double number_at(const json_t *object, const char *name, size_t index)
{
	return json_number_value(json_array_get(json_object_get(object, name), index));
}

/* A feature that the file does not know has no weight, so that a new one can be fitted. */
static GArray *load_units(void)
{
	json_auto_t *ranker = json_loads(recall_ranker, 0, NULL);
	const json_t *weights = json_object_get(ranker, "weights");
	GArray *units = g_array_new(FALSE, FALSE, sizeof(unit));

	g_assert(json_integer_value(json_object_get(ranker, "format")) == RANKER_FORMAT);
	for (size_t i = 0; i < json_array_size(json_object_get(ranker, "output")); i++) {
		unit added = { .bias = number_at(ranker, "bias", i),
			       .output = number_at(ranker, "output", i) };

		for (feature each = 0; each < FEATURE_COUNT; each++)
			added.weights[each] = number_at(weights, feature_names[each], i);
		g_array_append_val(units, added);
	}
	return units;
}

static double score(const GArray *units, const double *features)
{
	double total = 0;

	for (unsigned i = 0; i < units->len; i++) {
		const unit *each = &g_array_index(units, unit, i);
		double sum = each->bias;

		for (feature k = 0; k < FEATURE_COUNT; k++)
			sum += each->weights[k] * features[k];
		total += each->output * MAX(0, sum);
	}
	return total;
}

static int compare_chances(const void *first, const void *second)
{
	const candidate *a = *(candidate *const *)first, *b = *(candidate *const *)second;

	return a->chance > b->chance ? -1 : a->chance < b->chance ? 1 : strcmp(a->path, b->path);
}

void candidates_rank(GPtrArray *candidates)
{
	static GArray *units;
	candidate **files = (candidate **)candidates->pdata;
	double best = -INFINITY, total = 0;

	if (!units)
		units = load_units();
	for (unsigned i = 0; i < candidates->len; i++) {
		files[i]->chance = score(units, files[i]->features);
		best = MAX(best, files[i]->chance);
	}
	for (unsigned i = 0; i < candidates->len; i++)
		total += files[i]->chance = exp(files[i]->chance - best);
	for (unsigned i = 0; i < candidates->len; i++)
		files[i]->chance /= total;
	g_ptr_array_sort(candidates, compare_chances);
}
