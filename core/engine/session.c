#include "engine/session.h"

#include "engine/scope.h"
#include "trajectory/spans.h"

struct kf_session {
	kf_run *run; /* its flow has no steps, and the roles that calls have needed so far */
	const kf_run_options *options;
	json_t *root; /* the span around all calls; NULL before the first */
	GPtrArray *former_roles;

	json_int_t call_count;
	GQueue calls; /* those under way, oldest first */
	kf_waiters waiters;
};

struct call {
	kf_session *session;
	const kf_session_call *request;
	json_int_t number;
	const kf_tool *tool;

	const kf_flow *flow;
	const json_t *inputs;
	kf_workspace *workspace;
};

/* A span's address starts with the number of its call. */
static void tell_caller(void *data, const json_t *span, const char *line)
{
	const kf_session *session = data;
	json_int_t number = g_ascii_strtoll(kf_json_string(span, "address") + 1, NULL, 10);

	for (GList *link = session->calls.head; link; link = link->next) {
		const struct call *call = link->data;

		if (call->number == number)
			call->request->progress(call->request->data, line);
	}
}

static void tell_of_start(void *session, const json_t *span)
{
	g_autofree char *line = g_strdup_printf("%s %s", kf_json_string(span, "type"),
						kf_json_string(span, "name"));

	if (kf_json_int(span, "nesting") > 1)
		tell_caller(session, span, line);
}

/* Gives a model to each of ROLES that has one. Flows under way keep those that they have. */
static bool add_roles(kf_session *session, const json_t *roles, GError **error)
{
	kf_run *run = session->run;
	g_autoptr(json_t) all = json_copy(run->flow->roles);

	kf_json_each_member(role, roles)
		json_object_set_new(all, kf_json_key(role), json_false());
	if (run->roles && json_equal(all, run->flow->roles))
		return true;

	kf_roles *cast = kf_roles_new(&(kf_flow){ .name = run->flow->name, .roles = all },
				      session->options->models, NULL, run->engine.config,
				      run->engine.store, error);
	if (!cast)
		return false;
	if (run->roles)
		g_ptr_array_add(session->former_roles, run->roles);
	run->roles = cast;
	json_object_update(run->flow->roles, all);
	json_object_update_new(json_object_get(run->row, "setup"), kf_roles_save(cast));
	return true;
}

kf_session *kf_session_new(const kf_engine *engine, const char *name, kf_workspace *workspace,
			   const kf_run_options *options, GError **error)
{
	g_autoptr(kf_session) session = g_new0(kf_session, 1);
	kf_flow *flow = g_rc_box_new0(kf_flow);

	flow->arena = kf_arena_new();
	flow->name = kf_arena_text(flow->arena, g_strdup(name));
	flow->roles = kf_arena_json(flow->arena, json_object());

	session->options = options;
	session->former_roles = g_ptr_array_new_with_free_func((GDestroyNotify)kf_roles_free);
	session->run = kf_run_new(engine, flow);
	session->run->workspace = workspace;
	json_object_update(json_object_get(json_object_get(session->run->row, "setup"), "budget"),
			   options->budget);

	/* So that a mistake on the command line shows at once. */
	return add_roles(session, options->models, error) ? g_steal_pointer(&session) : NULL;
}

void kf_session_free(kf_session *session)
{
	kf_run_free(session->run);
	g_ptr_array_unref(session->former_roles);
	json_decref(session->root);
	g_free(session);
}

static bool begin(kf_session *session, GError **error)
{
	kf_run *run = session->run;

	if (session->root)
		return true;
	if (!json_object_get(run->row, "number") && !kf_run_store(run, session->options->id, error))
		return false;

	g_autoptr(json_t) root = json_pack(
		"{s:O, s:i, s:i, s:s, s:s, s:s, s:O}", "run", json_object_get(run->row, "number"),
		"seq", 0, "nesting", 0, "address", "/", "type", "flow", "name", run->flow->name,
		"started", json_object_get(run->row, "started"));
	if (!kf_spans_start(run->engine.store, root, error))
		return false;

	session->root = g_steal_pointer(&root);
	run->span_count = 1;
	kf_run_begin(run, &(kf_run_observer){ .started = tell_of_start,
					      .progress = tell_caller,
					      .data = session });
	return true;
}

bool kf_session_end(kf_session *session, const GError *failure, GError **error)
{
	kf_run *run = session->run;

	if (!session->root)
		return true;
	json_object_update_new(session->root,
			       json_pack("{s:I, s:I, s:i}", "finished",
					 (json_int_t)g_get_real_time(), "ended_before",
					 (json_int_t)run->span_count, "settled", 1));
	return kf_spans_end(run->engine.store, session->root, error) &&
	       kf_run_end(run, failure, error);
}

static bool follows_an_edit(const struct call *call)
{
	for (GList *link = call->session->calls.head; link->data != call; link = link->next) {
		const kf_tool *earlier = ((const struct call *)link->data)->tool;

		if (earlier && !earlier->read_only)
			return true;
	}
	return false;
}

static json_t *run_tool(kf_scope *scope, const struct call *call, GError **error)
{
	kf_call inner = {
		.tool = call->tool,
		.args = call->request->args,
		.workspace = scope->workspace,
		.observer = kf_span_observer(scope),
	};

	return kf_host_call(scope->run->host, &inner, error);
}

static bool prepare_models(kf_session *session, const kf_flow *flow, GError **error)
{
	if (!json_object_size(flow->roles))
		return true;
	if (!add_roles(session, flow->roles, error))
		return false;
	kf_json_each_member(needed, flow->roles)
		if (json_is_true(needed) && !kf_roles_get(session->run->roles, kf_json_key(needed)))
			return kf_fail(
				error, KF_ERROR_INPUT,
				"%s needs a model for the role '%s'; the user must start kflow "
				"with --model, or name one in config.yaml",
				flow->name, kf_json_key(needed));
	return kf_budget_check_prices(session->run, error);
}

static json_t *run_flow(const kf_scope *scope, const struct call *call, GError **error)
{
	g_autoptr(kf_workspace) fork = kf_workspace_fork(call->workspace ?: scope->workspace);
	g_autoptr(json_t) inputs = kf_schema_conform(call->flow->inputs, call->inputs, error);
	kf_scope inner = *scope;

	if (!inputs) {
		kf_fail_in(error, "bad arguments for %s", call->flow->name);
		return NULL;
	}
	/* A patch that does not apply is told of before a model is paid. */
	if (!prepare_models(call->session, call->flow, error) ||
	    (call->workspace && !kf_workspace_open(fork, error)))
		return NULL;
	kf_workspace_hold(fork);
	inner.workspace = fork;
	return kf_run_called_flow(&inner, &(kf_step){ .key = "flow" }, call->flow, inputs, error);
}

static bool run_call(kf_scope *scope, void *data, GError **error)
{
	const struct call *call = data;

	while (follows_an_edit(call))
		if (!kf_waiters_wait(&call->session->waiters, KF_NEVER, error))
			return false;

	json_t *results = call->tool ? run_tool(scope, call, error) : run_flow(scope, call, error);
	kf_span_set(scope, "results", results);
	return results;
}

static json_t *record_call(struct call *call, const char *name, GError **error)
{
	kf_session *session = call->session;

	if (!begin(session, error))
		return NULL;
	call->number = ++session->call_count;

	kf_scope top = { .run = session->run,
			 .span = session->root,
			 .workspace = session->run->workspace };
	g_autofree char *key = g_strdup_printf("%" JSON_INTEGER_FORMAT, call->number);
	g_autoptr(json_t) columns = json_pack("{s:O}", "args", call->request->args);
	g_autoptr(json_t) span = NULL;
	kf_span_spec spec = {
		.key = key,
		.type = "tool",
		.name = name,
		.columns = columns,
		.handled = ~0u,
		.body = run_call,
		.data = call,
	};

	g_queue_push_tail(&session->calls, call);
	bool succeeded = kf_span_run(&top, &spec, &span, error);
	g_queue_remove(&session->calls, call);
	kf_waiters_wake(&session->waiters);
	return succeeded ? json_incref(json_object_get(span, "results")) : NULL;
}

json_t *kf_session_call_tool(kf_session *session, const kf_tool *tool, const kf_session_call *call,
			     GError **error)
{
	return record_call(&(struct call){ .session = session, .request = call, .tool = tool },
			   tool->name, error);
}

json_t *kf_session_call_flow(kf_session *session, const kf_flow *flow, const json_t *inputs,
			     kf_workspace *workspace, const kf_session_call *call, GError **error)
{
	struct call whole = {
		.session = session,
		.request = call,
		.flow = flow,
		.inputs = inputs,
		.workspace = workspace,
	};

	return record_call(&whole, flow->name, error);
}
