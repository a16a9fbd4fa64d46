#include "engine/agent/round.h"

#include <string.h>

#define CALLS_AT_ONCE 16
#define ANSWER_LIMIT (256 << 10)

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

static bool run_tool(kf_scope *scope, void *data, GError **error)
{
	const struct request *request = data;

	if (request->fault) {
		g_propagate_error(error, g_error_copy(request->fault));
		return false;
	}

	json_t *results = kf_toolbox_call(request->toolbox, scope, request->tool,
					  json_object_get(request->call, "args"), error);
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
			kf_toolbox_vet(requests[i].toolbox, requests[i].tool, requests[i].call,
				       &requests[i].fault);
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

bool kf_round_run(kf_toolbox *toolbox, unsigned number, const json_t *calls, kf_round *round,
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
