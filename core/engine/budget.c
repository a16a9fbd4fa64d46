/* What a run may spend and has spent, over all attempts at it. */
#include "engine/budget.h"

#include "base/duration.h"
#include "engine/scope.h"

static double limit(const kf_run *run, const char *name)
{
	const json_t *own = json_object_get(json_object_get(run->row, "setup"), "budget");

	return kf_json_number(
		json_object_get(own, name) ? own : kf_config_section(run->engine.config, "budget"),
		name);
}

static const json_t *price_of(const kf_run *run, const char *model)
{
	return json_object_get(kf_config_section(run->engine.config, "prices"), model);
}

bool kf_budget_check_prices(kf_run *run, GError **error)
{
	g_autoptr(GPtrArray) models = kf_roles_models(run->roles);
	const kf_purse *purse = run->engine.purse;
	bool counts_money = limit(run, "cost") > 0 || (purse && purse->limit.cost > 0);

	kf_each(const kf_model, model, models)
		if (counts_money && !price_of(run, kf_model_name(model)))
			return kf_fail(
				error, KF_ERROR_INPUT,
				"a budget of money needs the price of '%s'; add it under prices: in config.yaml",
				kf_model_name(model));
	return true;
}

double kf_budget_cost(const kf_run *run, const char *model, const json_t *usage)
{
	const json_t *price = price_of(run, model);
	double input_price = kf_json_number(price, "input");
	double total = kf_json_number(usage, "input") * input_price +
		       (kf_json_number(usage, "output") + kf_json_number(usage, "thinking")) *
			       kf_json_number(price, "output");

	/* These are parts of the input, and may have prices of their own. */
	for (const char *const *part = (const char *[]){ "cached", "cache_write", NULL }; *part;
	     part++)
		if (json_object_get(price, *part))
			total += kf_json_number(usage, *part) *
				 (kf_json_number(price, *part) - input_price);
	return total / 1e6;
}

static void add_to(json_t *row, const char *column, json_int_t amount)
{
	json_object_set_new(row, column, json_integer(kf_json_int(row, column) + amount));
}

kf_spending kf_span_spending(const json_t *span)
{
	return (kf_spending){
		.tokens = kf_json_number(span, "input_tokens") +
			  kf_json_number(span, "output_tokens") +
			  kf_json_number(span, "thinking_tokens"),
		.cost = kf_json_number(span, "cost"),
	};
}

void kf_budget_charge(kf_run *run, const json_t *span)
{
	gint64 now = g_get_monotonic_time();
	kf_spending spent = kf_span_spending(span);

	add_to(run->row, "active", now - run->clock_mark);
	run->clock_mark = now;
	add_to(run->row, "tokens", (json_int_t)spent.tokens);
	json_object_set_new(run->row, "cost",
			    json_real(kf_json_number(run->row, "cost") + spent.cost));
}

/* In a batch, the flags set the budget of all runs together. */
static const kf_budget_knobs *knobs_of(const kf_run *run)
{
	static const kf_budget_knobs keys = { "budget.tokens in config.yaml",
					      "budget.cost in config.yaml",
					      "budget.seconds in config.yaml" };

	return run->engine.purse ? &keys : &kf_budget_flags;
}

bool kf_budget_check_spending(const kf_run *run, GError **error)
{
	return kf_spending_check(kf_spending_of(run->row),
				 (kf_spending){ limit(run, "tokens"), limit(run, "cost") },
				 knobs_of(run), error);
}

static double seconds_left(const kf_run *run)
{
	return limit(run, "seconds") - kf_json_number(run->row, "active") / G_USEC_PER_SEC;
}

bool kf_run_is_over_budget(const kf_run *run)
{
	return !kf_budget_check_spending(run, NULL) ||
	       (limit(run, "seconds") > 0 && seconds_left(run) <= 0);
}

bool kf_budget_keep_time(kf_run *run, bool (*function)(void *data, GError **error), void *data,
			 GError **error)
{
	return kf_budget_within(limit(run, "seconds"), seconds_left(run), knobs_of(run)->seconds,
				function, data, error);
}

bool kf_budget_within(double seconds, double left, const char *knob,
		      bool (*function)(void *data, GError **error), void *data, GError **error)
{
	gint64 deadline = kf_deadline_in(left);
	g_autoptr(GError) failure = NULL;

	if (seconds <= 0)
		return function(data, error);
	if (left > 0 && kf_task_within(left, function, data, &failure))
		return true;
	if (failure &&
	    (kf_error_code_of(failure) != KF_ERROR_TIMEOUT || g_get_monotonic_time() < deadline)) {
		g_propagate_error(error, g_steal_pointer(&failure));
		return false;
	}

	g_autofree char *budget = kf_duration_format(seconds * G_USEC_PER_SEC);
	return kf_fail(error, KF_ERROR_PAUSED, "the budget of %s is spent; raise it with %s",
		       budget, knob);
}
