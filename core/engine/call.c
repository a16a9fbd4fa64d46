/* Calling a flow, perhaps with other models or another workspace, and choosing a commit. */
#include "engine/scope.h"
#include "trajectory/spans.h"

struct call {
	const kf_step *step; /* NULL for the root */
	const kf_flow *flow;
};

kf_role *kf_scope_role(const kf_scope *scope, const char *name)
{
	return kf_roles_get(scope->run->roles, kf_json_string(scope->roles, name) ?: name);
}

static json_t *recast(const json_t *outer, const json_t *changes)
{
	json_t *roles = json_copy((json_t *)outer) ?: json_object();

	kf_json_each_member(role, changes)
		json_object_set(roles, kf_json_key(role),
				json_object_get(outer, json_string_value(role)) ?: role);
	return roles;
}

static json_t *outputs_of(const kf_flow *flow, const json_t *variables)
{
	json_t *outputs = json_object();

	kf_json_each_member(type, json_object_get(flow->outputs, "properties")) {
		json_t *value = json_object_get(variables, kf_json_key(type));

		if (!value || json_is_null(value))
			value = json_object_get(type, "default");
		json_object_set_new(outputs, kf_json_key(type),
				    json_incref(value) ?: kf_schema_zero(type));
	}
	return outputs;
}

static bool run_flow_body(kf_scope *scope, void *data, GError **error)
{
	const struct call *call = data;
	const kf_flow *flow = call->flow;
	g_autoptr(json_t) variables =
		kf_schema_conform(flow->inputs, json_object_get(scope->span, "args"), error);
	g_autoptr(json_t) roles = recast(scope->roles, call->step ? call->step->roles : NULL);
	g_autoptr(kf_workspace) own =
		call->step && call->step->isolated ? kf_workspace_beside(scope->workspace) : NULL;
	kf_scope inner = *scope;

	inner.variables = variables;
	inner.roles = roles;
	inner.workspace = own ?: scope->workspace;
	if (!variables || !kf_run_steps(&inner, flow->steps, error))
		return false;
	kf_span_set(scope, "results", outputs_of(flow, variables));
	return true;
}

/* Returns the span's row. */
static json_t *run_span(const kf_scope *scope, struct call call, const json_t *inputs,
			GError **error)
{
	g_autoptr(json_t) columns = json_pack("{s:O}", "args", inputs);
	g_autoptr(json_t) span = NULL;
	kf_span_spec spec = {
		.key = call.step ? call.step->key : NULL,
		.type = "flow",
		.name = call.flow->name,
		.columns = columns,
		.timeout = call.step ? call.step->timeout : 0,
		.body = run_flow_body,
		.data = &call,
	};

	return kf_span_run(scope, &spec, &span, error) ? g_steal_pointer(&span) : NULL;
}

json_t *kf_run_called_flow(const kf_scope *scope, const kf_step *step, const kf_flow *flow,
			   const json_t *inputs, GError **error)
{
	g_autoptr(json_t) span = run_span(scope, (struct call){ step, flow }, inputs, error);

	return json_incref(json_object_get(span, "results"));
}

/* A replay runs at another speed, and would differ from its recording by that alone. */
static double seconds_of(const kf_scope *scope, const json_t *span)
{
	gint64 recording = kf_run_recording(scope->run);
	g_autoptr(json_t) recorded =
		recording ? kf_spans_at_address(scope->run->engine.store, recording,
						kf_json_string(span, "address"), NULL)
			  : NULL;
	const json_t *timed = json_object_get(recorded, "finished") ? recorded : span;

	return (double)(kf_json_int(timed, "finished") - kf_json_int(timed, "started")) /
	       G_USEC_PER_SEC;
}

static bool store_usage(kf_scope *scope, const char *variable, const json_t *span, GError **error)
{
	g_autoptr(json_t) spent = kf_spans_spent_below(scope->run->engine.store, span, error);
	if (!spent)
		return false;

	json_t *models = json_array();
	json_int_t tokens = 0;
	double cost = 0;

	kf_json_each(row, spent) {
		json_array_append(models, json_object_get(row, "model"));
		tokens += kf_json_int(row, "tokens");
		cost += kf_json_number(row, "cost");
	}
	json_object_set_new(scope->variables, variable,
			    json_pack("{s:I, s:f, s:f, s:o}", "Tokens", tokens, "Cost", cost,
				      "Seconds", seconds_of(scope, span), "Models", models));
	return true;
}

static bool lacks_model(const kf_scope *scope, const kf_step *step)
{
	const json_t *first = json_object_iter_value(json_object_iter((json_t *)step->roles));

	return first && !kf_scope_role(scope, json_string_value(first));
}

bool kf_run_call(kf_scope *scope, const kf_step *step, GError **error)
{
	if (step->other && lacks_model(scope, step))
		return kf_run_steps(scope, step->other, error);

	const kf_flow *flow = step->callee.flow;
	g_autoptr(json_t) inputs =
		kf_value_get_fields(step->callee.arguments, flow->inputs, scope->variables);
	g_autoptr(json_t) span = run_span(scope, (struct call){ step, flow }, inputs, error);

	if (!span)
		return kf_fail_in(error, "%s", flow->name);
	kf_store_results(scope, step, json_object_get(span, "results"));
	return !step->usage || store_usage(scope, step->usage, span, error);
}

bool kf_run_checkout(kf_scope *scope, const kf_step *step, GError **error)
{
	g_autoptr(json_t) commit = kf_value_get(step->value, scope->variables);
	g_autoptr(json_t) fetch = step->fetch ? kf_value_get(step->fetch, scope->variables) : NULL;

	if (!json_string_length(commit))
		return scope->workspace != scope->run->workspace ||
		       kf_run_open_workspace(scope->run, error);
	return kf_workspace_open_at(scope->workspace, json_string_value(commit),
				    json_string_value(fetch), step->keeps_change, error);
}
