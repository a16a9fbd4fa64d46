#include "ridge.h"

#include <math.h>

/* These were chosen by cross-validation on series from before 2024. */
#define PENALTY 10.0
static const struct {
	double weight;
	bool by_rarity;
} kinds[TRAIT_KINDS] = {
	[TRAIT_TITLE] = { 0.5, true },  [TRAIT_MESSAGE] = { 1, true },
	[TRAIT_CODE] = { 1, true },     [TRAIT_FOLDER] = { 0.3, true },
	[TRAIT_TOPIC] = { 0.5, false }, [TRAIT_SHAPE] = { 0.3, false },
};

#define MOST_STEPS 100
#define TOLERANCE 1e-8

/* A sparse vector. */
typedef struct {
	const GArray *traits;
	double *values;
} row;

typedef struct {
	row *rows;
	unsigned count, width;
	unsigned *uses; /* how many rows have each trait */
} matrix;

static void matrix_clear(matrix *x)
{
	for (unsigned i = 0; i < x->count; i++)
		g_free(x->rows[i].values);
	g_free(x->rows);
	g_free(x->uses);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(matrix, matrix_clear)

/* Each kind of trait is scaled to its weight, so that a long text counts as much as a short one. */
static row row_of(const matrix *x, const GArray *traits)
{
	const trait *each = (trait *)traits->data;
	double *values = g_new(double, traits->len), squares[TRAIT_KINDS] = { 0 };

	for (unsigned i = 0; i < traits->len; i++) {
		double rarity = log((x->count + 2.0) / (x->uses[each[i].number] + 1));

		values[i] = kinds[each[i].kind].by_rarity ? rarity : 1;
		squares[each[i].kind] += values[i] * values[i];
	}
	for (unsigned i = 0; i < traits->len; i++)
		values[i] *= sqrt(kinds[each[i].kind].weight / squares[each[i].kind]);
	return (row){ traits, values };
}

static matrix matrix_of(const GArray *examples, unsigned width)
{
	matrix x = { g_new(row, examples->len), examples->len, width, g_new0(unsigned, width) };

	for (unsigned i = 0; i < x.count; i++) {
		const GArray *traits = g_array_index(examples, example, i).series->traits;

		for (unsigned k = 0; k < traits->len; k++)
			x.uses[g_array_index(traits, trait, k).number]++;
	}
	for (unsigned i = 0; i < x.count; i++)
		x.rows[i] = row_of(&x, g_array_index(examples, example, i).series->traits);
	return x;
}

static void add_row(double *dense, row sparse, double factor)
{
	for (unsigned k = 0; k < sparse.traits->len; k++)
		dense[g_array_index(sparse.traits, trait, k).number] += factor * sparse.values[k];
}

static void multiply(const matrix *x, const double *dense, double *products)
{
	for (unsigned i = 0; i < x->count; i++) {
		const trait *each = (trait *)x->rows[i].traits->data;

		products[i] = 0;
		for (unsigned k = 0; k < x->rows[i].traits->len; k++)
			products[i] += dense[each[k].number] * x->rows[i].values[k];
	}
}

static void centre(double *values, unsigned count)
{
	double mean = 0;

	for (unsigned i = 0; i < count; i++)
		mean += values[i] / count;
	for (unsigned i = 0; i < count; i++)
		values[i] -= mean;
}

static double dot(const double *a, const double *b, unsigned count)
{
	double sum = 0;

	for (unsigned i = 0; i < count; i++)
		sum += a[i] * b[i];
	return sum;
}

/* OUT = (X X' + PENALTY) IN, where X is centred and IN sums to 0. */
static void apply(const matrix *x, const double *in, double *out)
{
	g_autofree double *dense = g_new0(double, x->width);

	for (unsigned i = 0; i < x->count; i++)
		add_row(dense, x->rows[i], in[i]);
	multiply(x, dense, out);
	centre(out, x->count);
	for (unsigned i = 0; i < x->count; i++)
		out[i] += PENALTY * in[i];
}

/* Finds what apply() turns into RESIDUAL, which it uses up, by conjugate gradients. */
static double *solve(const matrix *x, double *residual)
{
	unsigned count = x->count;
	double *solution = g_new0(double, count), size = dot(residual, residual, count);
	g_autofree double *direction = g_memdup2(residual, count * sizeof(double));
	g_autofree double *image = g_new0(double, count);

	for (unsigned step = 0; step < MOST_STEPS && size > TOLERANCE; step++) {
		apply(x, direction, image);

		double before = size, length = size / dot(direction, image, count);
		for (unsigned i = 0; i < count; i++) {
			solution[i] += length * direction[i];
			residual[i] -= length * image[i];
		}
		size = dot(residual, residual, count);
		for (unsigned i = 0; i < count; i++)
			direction[i] = residual[i] + size / before * direction[i];
	}
	return solution;
}

/* In the dual form, one solution serves all categories. */
void weigh_examples(GArray *examples, const GArray *traits, unsigned vocabulary)
{
	g_auto(matrix) x = matrix_of(examples, vocabulary);
	g_autofree double *patch = g_new0(double, vocabulary);
	g_autofree double *products = g_new0(double, x.count);
	row own = row_of(&x, traits);

	add_row(patch, own, 1);
	g_free(own.values);
	multiply(&x, patch, products);
	for (unsigned i = 0; i < x.count; i++) {
		g_array_index(examples, example, i).likeness = products[i];
		add_row(patch, x.rows[i], -1.0 / x.count);
	}
	multiply(&x, patch, products);
	centre(products, x.count);

	g_autofree double *weights = solve(&x, products);
	for (unsigned i = 0; i < x.count; i++)
		g_array_index(examples, example, i).weight = weights[i];
}

static double chance(const GArray *examples, unsigned category, bool weighed)
{
	double sum = 0;

	for (unsigned i = 0; i < examples->len; i++) {
		const example *each = &g_array_index(examples, example, i);

		if (each->categories & KF_CLASS_BIT(category))
			sum += 1.0 / examples->len + (weighed ? each->weight : 0);
	}
	return sum;
}

double usual_chance(const GArray *examples, unsigned category)
{
	return chance(examples, category, false);
}

double predicted_chance(const GArray *examples, unsigned category)
{
	return chance(examples, category, true);
}
