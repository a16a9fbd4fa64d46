#include "engine/agent/toolbox.h"

#include <string.h>

#include "base/text.h"
#include "engine/agent/agent.h"

#define CALLS_AT_ONCE 16
#define CALLS_REMEMBERED 20
#define SAME_CALLS_ALLOWED 2
#define ANSWER_LIMIT (256 << 10)

struct kf_toolbox {
	kf_scope *scope;
	const kf_agent *agent;
	json_t *step;   /* what kflow_step() returns */
	json_t *shapes; /* by name, for the tools that shape themselves */
	GQueue recent;  /* checksums of the latest calls */
};

/* One call that the model made. */
struct request {
	kf_toolbox *toolbox;
	const char *name;
	const json_t *call;
	const kf_agent_tool *tool;
	char *key;
	GError *fault; /* why it will not be run */
	json_t *span;
};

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

static bool fail_unknown(const struct request *request, GError **error)
{
	g_autoptr(GPtrArray) names = g_ptr_array_new();

	kf_each(const kf_agent_tool, tool, request->toolbox->agent->tools)
		g_ptr_array_add(names, (char *)tool->name);

	g_autofree char *hint = kf_text_suggest(request->name, names);
	g_ptr_array_add(names, NULL);
	g_autofree char *all = g_strjoinv(", ", (char **)names->pdata);
	return kf_fail(error, KF_ERROR_MISTAKE, "unknown tool '%s'%s\nYour tools are: %s",
		       request->name, hint, *all ? all : "none");
}

/* The same call on the same edits can only give the same answer. */
static bool check_not_repeated(const struct request *request, const json_t *args, GError **error)
{
	kf_toolbox *toolbox = request->toolbox;
	g_autofree char *sorted = json_dumps(args, JSON_COMPACT | JSON_SORT_KEYS);
	g_autofree char *identity = g_strjoin(
		" ", request->name, kf_workspace_edits_id(toolbox->scope->workspace), sorted, NULL);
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

static bool vet(const struct request *request, GError **error)
{
	const char *unreadable = kf_json_string(request->call, "fault");

	if (!request->tool)
		return fail_unknown(request, error);
	if (unreadable)
		return kf_fail(error, KF_ERROR_MISTAKE,
			       "bad arguments: %s; call again with one JSON object", unreadable);

	g_autoptr(json_t) args = kf_schema_conform(parameters_of(request->toolbox, request->tool),
						   json_object_get(request->call, "args"), error);
	if (!args)
		return kf_fail_in(error, "bad arguments");
	/* A validator's verdict says more than that the call was made before. */
	return request->tool == request->toolbox->agent->closer ||
	       check_not_repeated(request, args, error);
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

static json_t *run_plugin_tool(kf_scope *scope, const struct request *request, GError **error)
{
	const kf_toolbox *toolbox = request->toolbox;
	const kf_callee *callee = &request->tool->callee;
	g_autoptr(json_t) args =
		kf_value_get_fields(callee->arguments, callee->tool->arguments, scope->variables);

	json_object_update_missing(args, json_object_get(request->call, "args"));
	g_autoptr(json_t) results = call_plugin(scope, toolbox, callee->tool, args, error);
	if (!results || !json_object_get(scope->span, "ends_turn") || !toolbox->agent->results)
		return g_steal_pointer(&results);
	if (toolbox->agent->validator.tool)
		return validate(scope, toolbox, results, error);
	return kf_schema_conform(toolbox->agent->results, results, error);
}

static json_t *run_agent_tool(kf_scope *scope, const struct request *request, GError **error)
{
	g_autoptr(json_t) variables = json_copy(scope->variables);
	kf_scope inner = *scope;

	inner.variables = variables;
	json_object_update(variables, json_object_get(request->call, "args"));
	return kf_agent_run(&inner, request->tool->agent, request->name, error);
}

static bool run_tool(kf_scope *scope, void *data, GError **error)
{
	const struct request *request = data;

	if (request->fault) {
		g_propagate_error(error, g_error_copy(request->fault));
		return false;
	}

	json_t *results = request->tool->agent ? run_agent_tool(scope, request, error)
					       : run_plugin_tool(scope, request, error);
	kf_span_set(scope, "results", results);
	return results;
}

static bool run_request(size_t index, void *batch, GError **error)
{
	struct request *request = (struct request *)batch + index;
	g_autoptr(json_t) columns =
		json_pack("{s:O*}", "args", json_object_get(request->call, "args"));
	g_autoptr(GError) failure = NULL;
	kf_span_spec spec = {
		.key = request->key,
		.type = "tool",
		.name = request->name,
		.columns = columns,
		.handled = KF_ERRORS(KF_ERROR_MISTAKE) | KF_ERRORS(KF_ERROR_CRASHED),
		.body = run_tool,
		.data = request,
	};

	if (kf_span_run(request->toolbox->scope, &spec, &request->span, &failure) ||
	    kf_error_among(failure, spec.handled))
		return true;
	g_propagate_prefixed_error(error, g_steal_pointer(&failure), "%s: ", request->name);
	return false;
}

static bool only_reads(const struct request *request)
{
	return !request->tool || request->tool->read_only;
}

/* Neighbours that only read run side by side. A call that may edit runs alone, in its turn. */
static bool run_requests(struct request *requests, size_t count, GError **error)
{
	for (size_t first = 0, end; first < count; first = end) {
		end = first + 1;
		while (end < count && only_reads(&requests[first]) && only_reads(&requests[end]))
			end++;
		for (size_t i = first; i < end; i++)
			vet(&requests[i], &requests[i].fault);
		if (!kf_task_map(end - first, CALLS_AT_ONCE, run_request, requests + first, error))
			return false;
	}
	return true;
}

static json_t *answer_from(const json_t *span)
{
	json_t *results = json_object_get(span, "results");

	if (json_object_get(span, "error"))
		return json_pack("{s:O}", "error", json_object_get(span, "error"));

	g_autofree char *text = kf_json_dump(results);
	if (strlen(text) <= ANSWER_LIMIT)
		return json_pack("{s:O}", "results", results);
	return json_pack(
		"{s:{s:o, s:o}}", "results", "Notice",
		json_sprintf("The result has %zu bytes, and only its start is shown. Ask for less.",
			     strlen(text)),
		"Start", kf_json_text(text, ANSWER_LIMIT));
}

static void sum_up(const struct request *requests, size_t count, kf_round *round)
{
	const char *complaint = NULL;
	bool progressed = false;

	round->answers = json_array();
	for (const struct request *request = requests; request < requests + count; request++) {
		const char *error = kf_json_string(request->span, "error");
		bool delivers = kf_json_int(request->span, "ends_turn") ||
				request->tool == request->toolbox->agent->closer;

		json_array_append_new(round->answers, answer_from(request->span));
		if (error && (request->fault || delivers))
			complaint = error;
		else
			progressed = true;
		if (!error && delivers) {
			json_decref(round->results);
			round->results = json_incref(json_object_get(request->span, "results"));
		}
	}
	round->complaint = progressed ? NULL : g_strdup(complaint);
}

static void request_clear(void *data)
{
	struct request *request = data;

	g_free(request->key);
	g_clear_error(&request->fault);
	json_decref(request->span);
}

bool kf_toolbox_answer(kf_toolbox *toolbox, unsigned number, const json_t *calls, kf_round *round,
		       GError **error)
{
	g_autoptr(GArray) requests = g_array_new(FALSE, FALSE, sizeof(struct request));

	g_array_set_clear_func(requests, request_clear);
	kf_json_each(call, calls) {
		const char *name = kf_json_string(call, "name") ?: "";
		struct request request = {
			.toolbox = toolbox,
			.name = name,
			.call = call,
			.tool = kf_agent_find_tool(toolbox->agent, name),
			.key = g_strdup_printf("turn-%u.%u", number, requests->len + 1),
		};

		g_array_append_val(requests, request);
	}

	struct request *first = &g_array_index(requests, struct request, 0);
	if (!run_requests(first, requests->len, error))
		return false;
	sum_up(first, requests->len, round);
	return true;
}

void kf_round_clear(kf_round *round)
{
	json_decref(round->answers);
	json_decref(round->results);
	g_free(round->complaint);
}
