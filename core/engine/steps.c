/* Running a list of steps, and the kinds of step that have none inside. */
#include "engine/agent/agent.h"
#include "engine/scope.h"

void kf_store_results(kf_scope *scope, const kf_step *step, const json_t *results)
{
	/* A result that is left out must not show the value of an earlier round. */
	kf_json_each_member(variable, step->stores)
		json_object_set(scope->variables, json_string_value(variable),
				json_object_get(results, kf_json_key(variable)) ?: json_null());
}

static bool call_tool(kf_scope *scope, void *data, GError **error)
{
	const kf_step *step = data;
	kf_call call = {
		.tool = step->callee.tool,
		.args = json_object_get(scope->span, "args"),
		.workspace = scope->workspace,
		.observer = kf_span_observer(scope),
	};
	json_t *results = kf_host_call(scope->run->host, &call, error);

	kf_span_set(scope, "results", results);
	return results;
}

static bool run_action(kf_scope *scope, const kf_step *step, GError **error)
{
	const kf_callee *callee = &step->callee;
	g_autoptr(json_t) columns = json_pack(
		"{s:o}", "args",
		kf_value_get_fields(callee->arguments, callee->tool->arguments, scope->variables));
	g_autoptr(json_t) span = NULL;
	kf_span_spec spec = {
		.key = step->key,
		.type = "action",
		.name = step->name,
		.columns = columns,
		.timeout = step->timeout,
		.body = call_tool,
		.data = (void *)step,
	};

	if (!kf_span_run(scope, &spec, &span, error))
		return kf_fail_in(error, "%s", step->name);
	kf_store_results(scope, step, json_object_get(span, "results"));
	return true;
}

static bool run_agent(kf_scope *scope, const kf_step *step, GError **error)
{
	if (step->rehearsed)
		return kf_agent_rehearse(scope, step, error);
	if (!kf_scope_role(scope, step->agent->role))
		return kf_run_steps(scope, step->other, error);

	g_autoptr(json_t) results = kf_agent_run(scope, step, step->key, error);
	if (results)
		kf_store_results(scope, step, results);
	return results;
}

static bool run_set(kf_scope *scope, const kf_step *step, G_GNUC_UNUSED GError **error)
{
	g_autoptr(json_t) values = kf_value_get(step->value, scope->variables);

	json_object_update(scope->variables, values);
	return true;
}

static bool run_fail(kf_scope *scope, const kf_step *step, GError **error)
{
	g_autoptr(json_t) message = kf_value_get(step->value, scope->variables);

	/* Never empty, which is how `try` tells a flow that nothing failed. */
	return kf_fail(error, KF_ERROR_FAILED, "%s",
		       json_string_length(message) ? json_string_value(message)
						   : "the flow gave up");
}

bool kf_run_steps(kf_scope *scope, const GPtrArray *steps, GError **error)
{
	static kf_step_runner *const runners[] = {
		[KF_STEP_ACTION] = run_action,
		[KF_STEP_FLOW] = kf_run_call,
		[KF_STEP_CHECKOUT] = kf_run_checkout,
		[KF_STEP_AGENT] = run_agent,
		[KF_STEP_SET] = run_set,
		[KF_STEP_FAIL] = run_fail,
		[KF_STEP_IF] = kf_run_if,
		[KF_STEP_LOOP] = kf_run_loop,
		[KF_STEP_TRY] = kf_run_try,
		[KF_STEP_FOREACH] = kf_run_foreach,
		[KF_STEP_PARALLEL] = kf_run_parallel,
		[KF_STEP_CANDIDATES] = kf_run_candidates,
	};

	kf_each(const kf_step, step, steps) {
		if (step->when && !kf_expression_holds(step->when, scope->variables))
			continue;
		if (!runners[step->kind](scope, step, error))
			return false;
	}
	return true;
}

bool kf_steps_body(kf_scope *scope, void *steps, GError **error)
{
	return kf_run_steps(scope, steps, error);
}

struct step_body {
	const kf_step *step;
	kf_step_runner *inside;
};

static bool run_step_body(kf_scope *scope, void *data, GError **error)
{
	const struct step_body *body = data;

	return body->inside(scope, body->step, error);
}

bool kf_run_in_span(kf_scope *scope, const kf_step *step, const char *type, const json_t *args,
		    kf_step_runner *inside, GError **error)
{
	g_autoptr(json_t) columns = json_pack("{s:O*}", "args", args);
	struct step_body body = { step, inside };
	kf_span_spec spec = {
		.key = step->key,
		.type = type,
		.name = step->name,
		.columns = columns,
		.timeout = step->timeout,
		.transparent = true,
		.body = run_step_body,
		.data = &body,
	};

	return kf_span_run(scope, &spec, NULL, error);
}

bool kf_step_count(const kf_scope *scope, const kf_step *step, const kf_value *value,
		   json_int_t minimum, size_t *count, GError **error)
{
	if (!value)
		return true;

	g_autoptr(json_t) number = kf_value_get(value, scope->variables);
	if (json_integer_value(number) < minimum)
		return kf_fail(error, KF_ERROR_INPUT,
			       "%s:%u: a count of %s is %" JSON_INTEGER_FORMAT
			       ", and must be at least %" JSON_INTEGER_FORMAT,
			       step->place.file, step->place.line, step->name,
			       json_integer_value(number), minimum);
	*count = json_integer_value(number);
	return true;
}

json_t *kf_changed_variables(const json_t *before, const json_t *after)
{
	json_t *changed = json_object();

	kf_json_each_member(value, after)
		if (json_object_get(before, kf_json_key(value)) != value)
			json_object_set(changed, kf_json_key(value), value);
	return changed;
}
