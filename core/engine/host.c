#include "engine/host.h"

#include "base/schema.h"
#include "engine/host-grants.h"
#include "engine/service.h"
#include "plugin/description.h"
#include "plugin/needs.h"

/* Services that wait for a build, a kernel or a server. */
#define SLOW_NEEDS (KFLOW_NEEDS_SANDBOX | KFLOW_NEEDS_NETWORK)
#define CODE_BIT(CODE) (1U << (CODE))

KF_TABLE(kf_service, kf_services);

struct kf_host {
	const kf_config *config;
	kf_worker_options worker_options;
	double timeout; /* 0 leaves it to each tool */
	kf_commons *commons;
	GPtrArray *inputs;
	GData *state;
};

/* One call, from the request to the worker's last word. */
typedef struct {
	kf_host *host;
	kf_call *call;
	kf_worker *worker;
	unsigned error_codes; /* those that the plugin may end with */
} conversation;

kf_host *kf_host_new(const kf_config *config, kf_commons *commons)
{
	const json_t *limits = kf_config_section(config, "plugins");
	kf_host *host = g_new0(kf_host, 1);

	host->config = config;
	host->worker_options.memory_mb = CLAMP(kf_json_int(limits, "memory_mb"), 0, G_MAXINT);
	host->timeout = kf_json_number(limits, "timeout");
	host->commons = commons ? kf_commons_ref(commons) : kf_commons_new(config);
	host->inputs = g_ptr_array_new_with_free_func(g_free);
	return host;
}

void kf_host_debug(kf_host *host, bool echo, const char *const *debugger)
{
	host->worker_options.echo = echo;
	host->worker_options.debugger = debugger;
}

void kf_host_free(kf_host *host)
{
	if (!host)
		return;
	kf_commons_unref(host->commons);
	g_datalist_clear(&host->state);
	g_ptr_array_unref(host->inputs);
	g_free(host);
}

const kf_config *kf_host_config(const kf_host *host)
{
	return host->config;
}

kf_commons *kf_host_commons(const kf_host *host)
{
	return host->commons;
}

GData **kf_host_state(kf_host *host)
{
	return &host->state;
}

void kf_host_grant_paths(kf_host *host, const json_t *schema, json_t *values)
{
	kf_grants_add_inputs(host->inputs, schema, values);
}

bool kf_host_is_granted(const kf_host *host, const char *path)
{
	return kf_grants_cover(host->inputs, path);
}

static const kf_service *find_service(const char *name, GError **error)
{
	for (const kf_service *const *at = __start_kf_services; at < __stop_kf_services; at++)
		if (g_str_equal((*at)->name, name))
			return *at;
	kf_fail(error, KF_ERROR_FAILED, "this kflow has no service '%.64s'", name);
	return NULL;
}

static bool run_service(conversation *talk, const kf_message *question, kf_message *reply,
			GError **error)
{
	const kf_service *service = find_service(kf_json_string(question->json, "service"), error);
	const kf_message request = { json_object_get(question->json, "request"), question->bytes };
	gint64 began = g_get_monotonic_time();

	if (!service || !kf_needs_check(talk->call->tool->plugin->needs, service->need, error))
		return false;
	if (!json_is_object(request.json))
		return kf_fail(error, KF_ERROR_FAILED, "a request for '%s' must be an object",
			       service->name);

	if (service->need & SLOW_NEEDS)
		kf_pool_step_aside(talk->host->commons->workers);
	bool served = service->serve(talk->host, talk->call, &request, reply, error);
	if (service->need & SLOW_NEEDS)
		kf_pool_step_in(talk->host->commons->workers);

	/* Reporting stays on the clock, or a tool that does nothing else would hardly age. */
	if (service->need)
		kf_worker_excuse(talk->worker, began);
	return served;
}

/* A service's failure is an answer for the plugin. This fails only if the worker does. */
static bool serve(conversation *talk, const kf_message *question, GError **error)
{
	g_autoptr(GError) fault = NULL;
	g_auto(kf_message) reply = {};
	g_autoptr(json_t) answer = NULL;

	if (run_service(talk, question, &reply, &fault)) {
		answer = json_pack("{s:O?}", "reply", reply.json);
	} else {
		answer = kf_message_from_error(fault);
		talk->error_codes |= CODE_BIT(kf_error_code_of(fault));
	}
	return kf_worker_send(talk->worker, answer, reply.bytes, error);
}

/* Returns the worker's last message, or NULL if the worker is of no more use. */
static json_t *converse(conversation *talk, const json_t *request, GError **error)
{
	double timeout = talk->host->timeout;
	g_auto(kf_message) message = {};

	kf_worker_begin(talk->worker, timeout > 0 ? timeout : talk->call->tool->timeout);
	if (!kf_worker_send(talk->worker, request, NULL, error))
		return NULL;
	while (kf_worker_receive(talk->worker, &message, error)) {
		if (!kf_json_string(message.json, "service"))
			return g_steal_pointer(&message.json);
		if (!serve(talk, &message, error))
			break;
	}
	return NULL;
}

/* A plugin can pass on that the disk is full, say, but cannot pause a run of its own accord. */
static bool check_outcome(const conversation *talk, const json_t *outcome, GError **error)
{
	kf_error_code code = kf_error_code_named(kf_json_string(outcome, "code"));

	return kf_message_check(outcome, error) ||
	       kf_fail_as(error, talk->error_codes & CODE_BIT(code) ? code : KF_ERROR_FAILED);
}

static void part(conversation *talk, bool reusable)
{
	kf_pool_put(talk->host->commons->workers, reusable ? talk->worker : NULL);
	if (reusable)
		return;
	if (kf_task_check(NULL))
		kf_worker_free(talk->worker);
	else
		kf_worker_dismiss(talk->worker);
}

/* Returns the worker's {"results", "ends_turn"}. Without ARGS it asks for the tool's shape. */
static json_t *ask_worker(kf_host *host, kf_call call, kf_workspace *fork, json_t *args,
			  GError **error)
{
	g_auto(GStrv) grants = kf_grants_for(&call, host->inputs, error);
	conversation talk = {
		.host = host,
		.call = &call,
		.error_codes = CODE_BIT(KF_ERROR_MISTAKE) | CODE_BIT(KF_ERROR_INPUT),
	};

	call.workspace = fork;
	if (grants)
		talk.worker =
			kf_pool_take(host->commons->workers, call.tool->plugin,
				     (const char *const *)grants, &host->worker_options, error);
	if (!talk.worker)
		return NULL;

	json_t *step = call.step ? json_incref((json_t *)call.step) : json_object();
	g_autoptr(json_t) request = json_pack("{s:s, s:s, s:O?, s:o}", "do", args ? "run" : "shape",
					      "tool", call.tool->name, "args", args, "step", step);
	g_autoptr(json_t) outcome = converse(&talk, request, error);

	part(&talk, outcome != NULL);
	return outcome && check_outcome(&talk, outcome, error) ? g_steal_pointer(&outcome) : NULL;
}

static json_t *check_arguments(const kf_call *call, GError **error)
{
	const json_t *schema =
		call->shape ? json_object_get(call->shape, "arguments") : call->tool->arguments;
	g_autoptr(json_t) none = json_object();
	bool given = call->args && !json_is_null(call->args);
	json_t *args = kf_schema_conform(schema, given ? call->args : none, error);

	if (!args)
		kf_fail_in(error, "bad arguments for %s", call->tool->name);
	return args;
}

static json_t *check_results(const kf_call *call, const json_t *outcome, GError **error)
{
	const json_t *schema =
		call->shape ? json_object_get(call->shape, "results") : call->tool->results;
	json_t *results = kf_schema_conform(schema, json_object_get(outcome, "results"), error);

	if (!results) {
		kf_fail_as(error, KF_ERROR_FAILED);
		kf_fail_in(error, "%s returned what it does not declare", call->tool->name);
	}
	return results;
}

static kf_workspace *fork_workspace(const kf_call *call)
{
	return call->workspace ? kf_workspace_fork(call->workspace) : NULL;
}

json_t *kf_host_call(kf_host *host, kf_call *call, GError **error)
{
	g_autoptr(json_t) args = check_arguments(call, error);

	call->ends_turn = false;
	if (args && call->tool->call)
		return call->tool->call(call->tool, args, call->observer.progress,
					call->observer.data, error);

	g_autoptr(kf_workspace) origin = call->tool->read_only ? NULL : fork_workspace(call);
	g_autoptr(kf_workspace) fork = fork_workspace(call);
	g_autoptr(json_t) outcome = args ? ask_worker(host, *call, fork, args, error) : NULL;
	g_autoptr(json_t) results = outcome ? check_results(call, outcome, error) : NULL;

	if (!results || (origin && !kf_workspace_merge(call->workspace, origin, fork, error)))
		return NULL;
	call->ends_turn = kf_json_bool(outcome, "ends_turn");
	return g_steal_pointer(&results);
}

json_t *kf_host_shape(kf_host *host, kf_call *call, GError **error)
{
	const kf_tool *tool = call->tool;

	if (!tool->has_shape)
		return json_pack("{s:O, s:O}", "arguments", tool->arguments, "results",
				 tool->results);

	g_autoptr(kf_workspace) fork = fork_workspace(call);
	g_autoptr(json_t) outcome = ask_worker(host, *call, fork, NULL, error);
	json_t *shape = json_object_get(outcome, "results");

	if (!outcome || !kf_description_check_shape(shape, error)) {
		kf_fail_in(error, "cannot shape %s", tool->name);
		return NULL;
	}
	return json_incref(shape);
}
