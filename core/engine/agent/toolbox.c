#include "engine/agent/toolbox.h"

#include "base/text.h"
#include "engine/agent/agent.h"

#define CALLS_REMEMBERED 20
#define SAME_CALLS_ALLOWED 2

static const json_t *parameters_of(const kf_toolbox *toolbox, const kf_agent_tool *tool)
{
	return json_object_get(json_object_get(toolbox->shapes, tool->name), "arguments")
		       ?: tool->parameters;
}

kf_toolbox *kf_toolbox_new(kf_scope *scope, const kf_step *step, GError **error)
{
	g_autoptr(kf_toolbox) toolbox = g_new0(kf_toolbox, 1);

	toolbox->scope = scope;
	toolbox->agent = step->agent;
	toolbox->step =
		json_pack("{s:s, s:O*}", "agent", step->name, "results", step->agent->results);
	toolbox->shapes = json_object();

	kf_each(const kf_agent_tool, tool, step->agent->tools) {
		kf_call call = { .tool = tool->callee.tool,
				 .workspace = scope->workspace,
				 .step = toolbox->step };

		if (call.tool && call.tool->has_shape &&
		    json_object_set_new(toolbox->shapes, tool->name,
					kf_host_shape(scope->run->host, &call, error)) < 0)
			return NULL;
	}
	return g_steal_pointer(&toolbox);
}

void kf_toolbox_forget_calls(kf_toolbox *toolbox)
{
	g_queue_clear_full(&toolbox->recent, g_free);
}

void kf_toolbox_free(kf_toolbox *toolbox)
{
	kf_toolbox_forget_calls(toolbox);
	json_decref(toolbox->step);
	json_decref(toolbox->shapes);
	g_free(toolbox);
}

json_t *kf_toolbox_declarations(const kf_toolbox *toolbox)
{
	json_t *declarations = json_array();

	kf_each(const kf_agent_tool, tool, toolbox->agent->tools)
		json_array_append_new(declarations,
				      json_pack("{s:s, s:s, s:o}", "name", tool->name,
						"description", tool->description, "parameters",
						kf_schema_portable(parameters_of(toolbox, tool))));
	return declarations;
}

static bool fail_unknown(const kf_toolbox *toolbox, const char *name, GError **error)
{
	g_autoptr(GPtrArray) names = g_ptr_array_new();

	kf_each(const kf_agent_tool, tool, toolbox->agent->tools)
		g_ptr_array_add(names, (char *)tool->name);

	g_autofree char *hint = kf_text_suggest(name, names);
	g_ptr_array_add(names, NULL);
	g_autofree char *all = g_strjoinv(", ", (char **)names->pdata);
	return kf_fail(error, KF_ERROR_MISTAKE, "unknown tool '%s'%s\nYour tools are: %s", name,
		       hint, *all ? all : "none");
}

/* The same call on the same edits can only give the same answer. */
static bool check_not_repeated(kf_toolbox *toolbox, const char *name, const json_t *args,
			       GError **error)
{
	g_autofree char *sorted = json_dumps(args, JSON_COMPACT | JSON_SORT_KEYS);
	g_autofree char *identity = g_strjoin(
		" ", name, kf_workspace_edits_id(toolbox->scope->workspace), sorted, NULL);
	char *checksum = g_compute_checksum_for_string(G_CHECKSUM_SHA1, identity, -1);
	unsigned before = 0;

	for (GList *link = toolbox->recent.head; link; link = link->next)
		before += g_str_equal(link->data, checksum);
	g_queue_push_tail(&toolbox->recent, checksum);
	if (toolbox->recent.length > CALLS_REMEMBERED)
		g_free(g_queue_pop_head(&toolbox->recent));

	return before < SAME_CALLS_ALLOWED ||
	       kf_fail(error, KF_ERROR_MISTAKE,
		       "repeated call: you have already made this same call %u times, and nothing has "
		       "changed since. Use the answer you got, or try something else.",
		       before);
}

bool kf_toolbox_vet(kf_toolbox *toolbox, const kf_agent_tool *tool, const json_t *call,
		    GError **error)
{
	const char *unreadable = kf_json_string(call, "fault");

	if (!tool)
		return fail_unknown(toolbox, kf_json_string(call, "name") ?: "", error);
	if (unreadable)
		return kf_fail(error, KF_ERROR_MISTAKE,
			       "bad arguments: %s; call again with one JSON object", unreadable);

	g_autoptr(json_t) args = kf_schema_conform(parameters_of(toolbox, tool),
						   json_object_get(call, "args"), error);
	if (!args)
		return kf_fail_in(error, "bad arguments");
	/* A validator's verdict says more than that the call was made before. */
	return tool == toolbox->agent->closer ||
	       check_not_repeated(toolbox, tool->name, args, error);
}

static json_t *call_plugin(kf_scope *scope, const kf_toolbox *toolbox, const kf_tool *tool,
			   const json_t *args, GError **error)
{
	kf_call call = {
		.tool = tool,
		.args = args,
		.workspace = scope->workspace,
		.step = toolbox->step,
		.shape = json_object_get(toolbox->shapes, tool->name),
		.observer = kf_span_observer(scope),
	};
	json_t *results = kf_host_call(scope->run->host, &call, error);

	if (results && call.ends_turn)
		kf_span_set(scope, "ends_turn", json_integer(1));
	return results;
}

/* Returns RESULTS with the validator's corrections. */
static json_t *validate(kf_scope *scope, const kf_toolbox *toolbox, json_t *results, GError **error)
{
	const kf_agent *agent = toolbox->agent;
	const json_t *fields = json_object_get(agent->results, "properties");
	const kf_callee *validator = &agent->validator;
	g_autoptr(json_t) variables = json_copy(scope->variables);

	kf_json_each_member(field, fields)
		json_object_set(variables, kf_json_key(field),
				json_object_get(results, kf_json_key(field)) ?: json_null());

	g_autoptr(json_t) args =
		kf_value_get_fields(validator->arguments, validator->tool->arguments, variables);
	g_autoptr(json_t) corrections = call_plugin(scope, toolbox, validator->tool, args, error);
	if (!corrections)
		return NULL;

	g_autoptr(json_t) corrected = json_copy(results);
	kf_json_each_member(correction, corrections)
		if (json_object_get(fields, kf_json_key(correction)))
			json_object_set(corrected, kf_json_key(correction), correction);
	return kf_schema_conform(agent->results, corrected, error);
}

static json_t *run_plugin_tool(kf_scope *scope, const kf_toolbox *toolbox, const kf_callee *callee,
			       const json_t *given, GError **error)
{
	g_autoptr(json_t) args =
		kf_value_get_fields(callee->arguments, callee->tool->arguments, scope->variables);

	json_object_update_missing(args, (json_t *)given);
	g_autoptr(json_t) results = call_plugin(scope, toolbox, callee->tool, args, error);
	if (!results || !json_object_get(scope->span, "ends_turn") || !toolbox->agent->results)
		return g_steal_pointer(&results);
	if (toolbox->agent->validator.tool)
		return validate(scope, toolbox, results, error);
	return kf_schema_conform(toolbox->agent->results, results, error);
}

static json_t *run_agent_tool(kf_scope *scope, const kf_agent_tool *tool, const json_t *args,
			      GError **error)
{
	g_autoptr(json_t) variables = json_copy(scope->variables);
	kf_scope inner = *scope;

	inner.variables = variables;
	json_object_update(variables, (json_t *)args);
	return kf_agent_run(&inner, tool->agent, tool->name, error);
}

json_t *kf_toolbox_call(const kf_toolbox *toolbox, kf_scope *scope, const kf_agent_tool *tool,
			const json_t *args, GError **error)
{
	return tool->agent ? run_agent_tool(scope, tool, args, error)
			   : run_plugin_tool(scope, toolbox, &tool->callee, args, error);
}
