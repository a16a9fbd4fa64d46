#include "measures.h"

#include "evaluate.h"

static bool counted(bool applies, double part, double whole, ratio *out)
{
	*out = (ratio){ part, whole };
	return applies;
}

static bool any_has(const json_t *result, const char *verdict)
{
	kf_json_each(score, json_object_get(result, "Scores"))
		if (member_is(score, "Verdict", verdict))
			return true;
	return false;
}

/* It is asked of the case and not of the trial, so that all contenders share the cases. */
static bool was_attempted(const json_t *result)
{
	return member_is(result, "Flow", "repair") && !any_has(result, "not-reproduced");
}

static bool fixed(const json_t *result, const json_t *score, ratio *out)
{
	return counted(was_attempted(result) && kflow_bool(result, "HasRepro", false),
		       member_is(score, "Verdict", "fixed"), 1, out);
}

static bool compiled(const json_t *result, const json_t *score, ratio *out)
{
	return counted(was_attempted(result), kflow_bool(score, "Compiled", false), 1, out);
}

static bool has(const json_t *result, const json_t *score, const char *member)
{
	return json_object_get(score, member) && !any_has(result, "not-reproduced");
}

static bool precision(const json_t *result, const json_t *score, ratio *out)
{
	return counted(has(result, score, "Raised"), number_of(score, "Found"),
		       number_of(score, "Named"), out);
}

static bool recall(const json_t *result, const json_t *score, ratio *out)
{
	return counted(has(result, score, "Raised"), number_of(score, "Found"),
		       number_of(score, "Raised"), out);
}

static bool f1(const json_t *result, const json_t *score, ratio *out)
{
	return counted(has(result, score, "Raised"), 2 * number_of(score, "Found"),
		       number_of(score, "Named") + number_of(score, "Raised"), out);
}

static bool coverage(const json_t *result, const json_t *score, ratio *out)
{
	return has(result, score, "Raised") &&
	       counted(true, number_of(score, "Found") / number_of(score, "Raised"), 1, out);
}

static bool similarity(const json_t *result, const json_t *score, ratio *out)
{
	return counted(has(result, score, "Similarity"), number_of(score, "Similarity"), 1, out);
}

/* Where the judge put the score's entry. Having none comes last. */
static size_t place_of(const json_t *ranking, const json_t *score)
{
	size_t place = 0;

	while (place < json_array_size(ranking) &&
	       json_integer_value(json_array_get(ranking, place)) != kflow_int(score, "Entry", 0))
		place++;
	return place;
}

/* Trials with the same answer share the mean of their ranks. */
static bool rank(const json_t *result, const json_t *score, ratio *out)
{
	const json_t *ranking = json_object_get(result, "Ranking");
	size_t own = place_of(ranking, score);
	double rank = 0.5;

	kf_json_each(other, json_object_get(result, "Scores")) {
		size_t place = place_of(ranking, other);

		rank += place < own ? 1 : place == own ? 0.5 : 0;
	}
	return counted(json_array_size(ranking) && !any_has(result, "not-reproduced"), rank, 1,
		       out);
}

static bool spent(const json_t *score, const char *what, ratio *out)
{
	return counted(true, number_of(json_object_get(score, "Usage"), what), 1, out);
}

static bool tokens(G_GNUC_UNUSED const json_t *result, const json_t *score, ratio *out)
{
	return spent(score, "Tokens", out);
}

static bool cost(G_GNUC_UNUSED const json_t *result, const json_t *score, ratio *out)
{
	return spent(score, "Cost", out);
}

static bool seconds(G_GNUC_UNUSED const json_t *result, const json_t *score, ratio *out)
{
	return spent(score, "Seconds", out);
}

const measure measures[] = {
	{ "FixRate", "Verified fix rate", PERCENT, estimate_rate, fixed },
	{ "CompileRate", "Compile rate", PERCENT, estimate_rate, compiled },
	{ "Precision", "Precision over the revision categories", FINE, estimate_ratio, precision },
	{ "Recall", "Recall over the revision categories", FINE, estimate_ratio, recall },
	{ "F1", "F1 over the revision categories", FINE, estimate_ratio, f1 },
	{ "Coverage", "Diagnostic coverage", PERCENT, estimate_ratio, coverage },
	{ "Similarity", "Embedding similarity to the real answer", FINE, estimate_ratio,
	  similarity },
	{ "Rank", "The blind judge's mean rank; lower is better", FINE, estimate_ratio, rank },
	{ "Tokens", "Tokens for a bug", NUMBER, estimate_ratio, tokens },
	{ "Cost", "Dollars for a bug, by the prices in the config", FINE, estimate_ratio, cost },
	{ "Seconds", "Seconds for a bug", NUMBER, estimate_ratio, seconds },
	{ NULL },
};
