/* Running if, loop and try. */
#include "engine/scope.h"

static bool run_branch(kf_scope *scope, const kf_step *step, GError **error)
{
	bool holds = kf_expression_holds(step->condition, scope->variables);

	return kf_run_steps(scope, holds ? step->steps : step->other, error);
}

bool kf_run_if(kf_scope *scope, const kf_step *step, GError **error)
{
	g_autoptr(json_t) args = json_pack("{s:o}", step->condition_text,
					   kf_expression_value(step->condition, scope->variables));

	return kf_run_in_span(scope, step, "action", args, run_branch, error);
}

static bool run_rounds(kf_scope *scope, const kf_step *step, GError **error)
{
	size_t max;

	if (!kf_step_count(scope, step, step->value, 0, &max, error))
		return false;

	for (size_t round = 1; round <= max; round++) {
		g_autofree char *name = g_strdup_printf("%zu", round);
		kf_span_spec spec = {
			.key = name,
			.type = "iteration",
			.name = name,
			.transparent = true,
			.body = kf_steps_body,
			.data = step->steps,
		};

		if (step->condition && !kf_expression_holds(step->condition, scope->variables))
			break;
		if (step->counter)
			json_object_set_new(scope->variables, step->counter, json_integer(round));
		if (!kf_span_run(scope, &spec, NULL, error))
			return false;
		if (step->until && kf_expression_holds(step->until, scope->variables))
			break;
	}
	return true;
}

bool kf_run_loop(kf_scope *scope, const kf_step *step, GError **error)
{
	return kf_run_in_span(scope, step, "loop", NULL, run_rounds, error);
}

/* The span keeps the variables, since after a time-out nothing else says how far the steps got. */
static bool attempt(kf_scope *scope, void *steps, GError **error)
{
	g_autoptr(json_t) before = json_copy(scope->variables);
	bool ok = kf_run_steps(scope, steps, error);

	kf_span_set(scope, "results", kf_changed_variables(before, scope->variables));
	return ok;
}

static bool run_handler(kf_scope *scope, const kf_step *step, GError **error)
{
	g_autofree char *key = g_strconcat(step->key, "-catch", NULL);
	kf_span_spec spec = {
		.key = key,
		.type = "action",
		.name = "Catch",
		.transparent = true,
		.body = kf_steps_body,
		.data = step->other,
	};

	return step->other->len == 0 || kf_span_run(scope, &spec, NULL, error);
}

bool kf_run_try(kf_scope *scope, const kf_step *step, GError **error)
{
	g_autoptr(GError) failure = NULL;
	g_autoptr(json_t) span = NULL;
	kf_span_spec spec = {
		.key = step->key,
		.type = "action",
		.name = step->name,
		.timeout = step->timeout,
		.handled = ~KF_STOPS,
		.body = attempt,
		.data = step->steps,
	};

	if (!kf_span_run(scope, &spec, &span, &failure) && !kf_error_among(failure, spec.handled)) {
		g_propagate_error(error, g_steal_pointer(&failure));
		return false;
	}
	json_object_update(scope->variables, json_object_get(span, "results"));
	json_object_set_new(scope->variables, step->item,
			    kf_json_text(failure ? failure->message : "", -1));
	return !failure || run_handler(scope, step, error);
}
