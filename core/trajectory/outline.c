#include "trajectory/outline.h"

#include <string.h>

/* The outline has only the start of each error, and a parent puts its own words first. */
#define QUOTED_BYTES 60

struct totals {
	json_int_t tokens, errors;
	double cost;
};

static bool is_child(const json_t *span, const json_t *parent)
{
	return json_equal(json_object_get(span, "parent"), json_object_get(parent, "seq"));
}

/* Totals the span at *next into SUM, and moves *next past its descendants. */
static void add_totals(json_t *outline, size_t *next, struct totals *sum)
{
	size_t first_child = ++*next;
	json_t *span = json_array_get(outline, first_child - 1);
	struct totals own = { .errors = !!json_object_get(span, "error") };

	while (is_child(json_array_get(outline, *next), span))
		add_totals(outline, next, &own);
	/* An imported agent may carry the sum of its turns, which must not count twice. */
	own.tokens = own.tokens
			     ?: (json_int_t)((guint64)kf_json_int(span, "input_tokens") +
					     kf_json_int(span, "output_tokens") +
					     kf_json_int(span, "thinking_tokens"));
	own.cost = own.cost > 0 ? own.cost : kf_json_number(span, "cost");

	json_object_set_new(span, "descendants", json_integer(*next - first_child));
	json_object_set_new(span, "total_tokens", json_integer(own.tokens));
	json_object_set_new(span, "total_cost", json_real(own.cost));
	json_object_set_new(span, "total_errors", json_integer(own.errors));
	sum->tokens += (guint64)own.tokens;
	sum->cost += own.cost;
	sum->errors += own.errors;
}

void kf_outline_add_totals(json_t *outline)
{
	struct totals sum = { 0 };

	for (size_t next = 0; next < json_array_size(outline);)
		add_totals(outline, &next, &sum);
}

static bool has_code(const json_t *span, const char *code)
{
	return g_strcmp0(kf_json_string(span, "error_code"), code) == 0;
}

static bool is_tool(const json_t *span)
{
	return g_str_equal(kf_json_string(span, "type"), "tool");
}

static bool quotes(const json_t *parent, const char *error)
{
	g_autofree char *start = g_strndup(error, QUOTED_BYTES);

	return strstr(kf_json_string(parent, "error") ?: "", start);
}

/* How likely it is that PARENT ended as it did because of CHILD; 0 if not at all. */
static int blame(const json_t *parent, const json_t *child)
{
	const char *error = kf_json_string(child, "error");
	bool was_fatal = json_object_get(child, "settled") && !kf_json_int(child, "settled");

	if (!error)
		return !json_object_get(child, "finished");
	/* It was under way when the time ran out, or was merely the sibling of a failure. */
	if (has_code(child, "cancelled"))
		return 1;
	if (quotes(parent, error))
		return was_fatal ? 4 : 3;
	return was_fatal && !has_code(child, "mistake") ? 2 : 0;
}

static json_t *cause_of(const json_t *outline, size_t at)
{
	json_t *span = json_array_get(outline, at), *inner;
	size_t cause = at;
	int most = 1;

	for (size_t i = at + 1; (inner = json_array_get(outline, i)) &&
				kf_json_int(inner, "nesting") > kf_json_int(span, "nesting");
	     i++) {
		int share = is_child(inner, span) ? blame(span, inner) : 0;

		/* Of equal fatal failures the first counts; of repeated mistakes, the last. */
		if (share > most || (share == most && (cause == at || share == 3))) {
			most = share;
			cause = i;
		}
	}
	return cause == at ? span : cause_of(outline, cause);
}

/* Of failures that a run went on from: 0 for none, 1 for a model's mistake, 2 for the rest. */
static int gravity(const json_t *span)
{
	if (!json_object_get(span, "error"))
		return 0;
	return is_tool(span) && !has_code(span, "crashed") ? 1 : 2;
}

json_t *kf_outline_failure(const json_t *outline, const char *status, bool *recovered)
{
	const json_t *root = json_array_get(outline, 0);
	bool has_stopped = !g_str_equal(status, "running") && !g_str_equal(status, "finished");
	size_t worst = 0;

	*recovered = false;
	if (has_stopped && root &&
	    (json_object_get(root, "error") || !json_object_get(root, "finished")))
		return cause_of(outline, 0);

	for (size_t i = 0; i < json_array_size(outline); i++)
		if (gravity(json_array_get(outline, i)) > gravity(json_array_get(outline, worst)))
			worst = i;
	*recovered = gravity(json_array_get(outline, worst)) > 0;
	return *recovered ? cause_of(outline, worst) : NULL;
}
