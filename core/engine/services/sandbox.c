/* kflow_sandbox_run(). docs/sandboxes.md has the fields. */
#include "base/files.h"
#include "base/machine.h"
#include "engine/service.h"
#include "engine/services/by-hand.h"
#include "sandbox/jail/jail.h"
#include "sandbox/run/output.h"
#include "sandbox/run/request.h"
#include "sandbox/run/run.h"

#define READ_SIZE_LIMIT (8 << 20)
/* A later step may want a layer that an earlier one made, so the latest stay in the cache. */
#define HELD_LAYERS 16

KF_TABLE(kf_sandbox_backend, kf_sandbox_backends);
KF_SANDBOX_BACKEND(kf_jail_backend);

/* What --sandbox auto has come to. */
struct choice {
	kf_gate gate; /* choosing may boot a VM, which one task does for all */
	const kf_sandbox_backend *backend;
	char *why_no_vm;
};

static void free_choice(void *data)
{
	struct choice *choice = data;

	g_free(choice->why_no_vm);
	g_free(choice);
}

static struct choice *choice_of(kf_commons *commons)
{
	struct choice *choice = g_datalist_get_data(&commons->state, "sandbox");

	if (!choice) {
		choice = g_new0(struct choice, 1);
		choice->gate.capacity = 1;
		g_datalist_set_data_full(&commons->state, "sandbox", choice, free_choice);
	}
	return choice;
}

static const json_t *settings_of(const kf_host *host)
{
	return kf_config_section(kf_host_config(host), "sandbox");
}

static const kf_sandbox_backend *backend_named(const char *name, GError **error)
{
	for (const kf_sandbox_backend *const *backend = __start_kf_sandbox_backends;
	     backend < __stop_kf_sandbox_backends; backend++)
		if (g_str_equal((*backend)->name, name))
			return *backend;
	kf_fail(error, KF_ERROR_FAILED, "this kflow was built without the sandbox '%s'", name);
	return NULL;
}

static const kf_sandbox_backend *choose_backend(kf_host *host, GError **error)
{
	const char *kind = kf_json_string(settings_of(host), "kind");
	kf_commons *commons = kf_host_commons(host);
	struct choice *choice = choice_of(commons);
	g_autoptr(GError) no_vm = NULL;

	if (!g_str_equal(kind, "auto"))
		return backend_named(kind, error);

	g_autoptr(kf_turn) turn = kf_turn_take(&choice->gate, error);
	if (!turn || choice->backend)
		return turn ? choice->backend : NULL;

	const kf_sandbox_backend *vm = backend_named("vm", &no_vm);
	if (vm && vm->is_suitable(settings_of(host), &commons->state, &no_vm))
		return choice->backend = vm;
	if (!kf_task_check(error))
		return NULL;
	choice->why_no_vm = g_strdup(no_vm->message);
	return choice->backend = &kf_jail_backend;
}

struct context {
	kf_host *host;
	const json_t *request;
};

static kf_gate *gate_for(kf_commons *commons, const json_t *request)
{
	bool leaves_layer = json_object_get(request, "Key") || kf_json_bool(request, "Keep");

	return leaves_layer ? &commons->builds : &commons->commands;
}

static bool execute(void *data, kf_sandbox_job *job, int *status, const char **kind, GError **error)
{
	const struct context *context = data;
	kf_commons *commons = kf_host_commons(context->host);
	const kf_sandbox_backend *backend = choose_backend(context->host, error);
	const char *why_no_vm = choice_of(commons)->why_no_vm;
	g_autoptr(kf_turn) turn =
		backend ? kf_turn_take(gate_for(commons, context->request), error) : NULL;

	if (!turn)
		return false;
	job->deadline = kf_deadline_in(kf_json_number(context->request, "Timeout"));
	if (backend->run(settings_of(context->host), &commons->state, job, status, kind, error))
		return true;
	if (why_no_vm && kf_error_code_of(*error) == KF_ERROR_FAILED)
		kf_fail_in(error,
			   "no sandbox can be had. A VM was passed over (%s), though --sandbox vm "
			   "may run one emulated. As for the jail",
			   why_no_vm);
	return false;
}

/* A plugin may add a folder only if the user named it as an input. */
static kf_system *open_system(kf_host *host, const json_t *request, GError **error)
{
	g_autoptr(json_t) folders = json_copy(json_object_get(settings_of(host), "folders"));

	kf_json_each(folder, json_object_get(request, "Folders"))
		if (kf_host_is_granted(host, json_string_value(folder)))
			json_array_append(folders, folder);

	g_autoptr(kf_system) system = kf_system_new(folders, error);
	if (!system)
		return NULL;
	kf_json_each(folder, json_object_get(request, "Folders")) {
		if (kf_system_shows(system, json_string_value(folder)))
			continue;
		kf_fail(error, KF_ERROR_MISTAKE,
			"a sandbox may not read %.200s; list it under sandbox.folders in config.yaml",
			json_string_value(folder));
		return NULL;
	}
	return g_steal_pointer(&system);
}

/* A copy, since the command may run while the workspace is edited. */
static kf_tree *copy_side(kf_workspace *workspace, const char *side, GError **error)
{
	if (g_str_equal(side, "none"))
		return kf_tree_new(NULL, NULL);
	if (!workspace) {
		kf_fail(error, KF_ERROR_FAILED, "this call has no workspace");
		return NULL;
	}

	const kf_tree *tree = kf_workspace_tree(workspace,
						g_str_equal(side, "base")    ? KFLOW_BASE
						: g_str_equal(side, "start") ? KFLOW_START
									     : KFLOW_CURRENT,
						error);
	return tree ? kf_tree_copy(tree) : NULL;
}

/* Shipped plugins go by name, so that their layers outlast a move of kflow. No other can. */
static const char *owner_of(const kf_plugin *plugin)
{
	g_autofree char *shipped = kf_prefix_path("lib/kflow/plugins");
	g_autofree char *folder = g_path_get_dirname(plugin->path);

	return g_str_equal(folder, shipped) ? plugin->name : plugin->path;
}

static json_t *text_of(GBytes *bytes)
{
	return kf_json_text(g_bytes_get_size(bytes) ? g_bytes_get_data(bytes, NULL) : "",
			    g_bytes_get_size(bytes));
}

static bool add_files(json_t *answer, const json_t *request, const kf_layer *layer, GError **error)
{
	size_t room = READ_SIZE_LIMIT;

	kf_json_each(name, json_object_get(request, "Locate")) {
		g_autofree char *path = kf_layer_resolve(layer, json_string_value(name), NULL);

		if (path)
			json_object_set_new(json_object_get(answer, "Paths"),
					    json_string_value(name), kf_json_text(path, -1));
	}
	kf_json_each(name, json_object_get(request, "Read")) {
		g_autofree char *path = kf_layer_resolve(layer, json_string_value(name), NULL);
		if (!path)
			continue;

		g_autoptr(GBytes) content = kf_file_read(path, room, NULL);
		if (!content)
			return kf_fail(error, KF_ERROR_MISTAKE,
				       "cannot read %.200s: Read takes readable files of %d MiB in "
				       "all; use Locate for more",
				       json_string_value(name), READ_SIZE_LIMIT >> 20);
		room -= g_bytes_get_size(content);
		json_object_set_new(json_object_get(answer, "Files"), json_string_value(name),
				    text_of(content));
	}
	return true;
}

static json_t *describe(const json_t *request, const kf_sandbox_result *result, GError **error)
{
	if (!result->layer)
		return json_pack("{s:b}", "Cached", false);

	g_autoptr(GBytes) output =
		kf_output_cut(result->output, kf_json_int(request, "OutputLimit"));
	g_autoptr(json_t) answer =
		json_pack("{s:i, s:b, s:o, s:s, s:s, s:b, s:{}, s:{}, s:o}", "Status",
			  result->status, "TimedOut", result->timed_out, "Output", text_of(output),
			  "Sandbox", result->kind ? result->kind : "", "Layer",
			  result->layer->is_draft ? "" : result->layer->id, "Cached",
			  result->was_cached, "Files", "Paths", "Edited",
			  result->edited ? json_incref(result->edited) : json_array());

	/* What a killed command left is not to be relied on. */
	if (!result->timed_out && !add_files(answer, request, result->layer, error))
		return NULL;
	return g_steal_pointer(&answer);
}

static bool record(kf_call *call, const json_t *request, const kf_sandbox_result *result,
		   GError **error)
{
	const kf_call_observer *observer = &call->observer;
	const char *log = kf_json_string(request, "Log");

	if (observer->sandbox && result->kind)
		observer->sandbox(observer->data, result->kind);
	return !log || !result->output || !observer->attach ||
	       observer->attach(observer->data, log, result->output, error);
}

static void release_layers(void *held)
{
	g_queue_free_full(held, (GDestroyNotify)kf_layer_free);
}

static GQueue *layers_held_by(kf_host *host)
{
	GData **state = kf_host_state(host);

	if (!g_datalist_get_data(state, "layers"))
		g_datalist_set_data_full(state, "layers", g_queue_new(), release_layers);
	return g_datalist_get_data(state, "layers");
}

static void tend_cache(kf_host *host, const kf_sandbox_result *result)
{
	GQueue *held = layers_held_by(host);

	if (result->layer && !result->layer->is_draft)
		g_queue_push_tail(held, kf_layer_ref(result->layer));
	if (held->length > HELD_LAYERS)
		kf_layer_free(g_queue_pop_head(held));
	if (result->layer && !result->was_cached)
		kf_layers_trim(kf_layers_limit(settings_of(host)));
}

static bool run_counted(kf_commons *commons, kf_sandbox_command *command, kf_sandbox_result *result,
			GError **error)
{
	commons->sandbox_calls++;
	bool ok = kf_sandbox_run(command, result, error);
	commons->sandbox_calls--;
	kf_waiters_wake(&commons->sandbox_onlookers);
	return ok;
}

static bool serve(kf_host *host, kf_call *call, const kf_message *message, kf_message *reply,
		  GError **error)
{
	const kf_plugin *plugin = call->tool->plugin;
	g_autoptr(json_t) request = kf_request_check(message->json, error);

	if (!request)
		return kf_fail_in(error, "kflow_sandbox_run");
	if (kf_json_bool(request, "TakeEdits") &&
	    (!(plugin->needs & KFLOW_NEEDS_EDIT) || call->tool->read_only))
		return kf_fail(
			error, KF_ERROR_FAILED,
			"TakeEdits needs KFLOW_NEEDS_EDIT, and a tool that is not read-only");
	if (kf_json_bool(request, "History") &&
	    (!(plugin->needs & (KFLOW_NEEDS_READ | KFLOW_NEEDS_EDIT)) || !call->workspace))
		return kf_fail(error, KF_ERROR_FAILED,
			       "History needs KFLOW_NEEDS_READ, and a workspace");

	g_autoptr(kf_system) system = open_system(host, request, error);
	g_autoptr(kf_tree) tree =
		system ? copy_side(call->workspace, kf_json_string(request, "Side"), error) : NULL;
	if (!tree)
		return false;

	const char *label = kf_json_string(request, "Progress");
	json_int_t jobs = kf_json_int(settings_of(host), "jobs");
	g_auto(kf_sandbox_result) result = { 0 };
	kf_sandbox_command command = {
		.request = request,
		.owner = owner_of(plugin),
		.tree = tree,
		.workspace = call->workspace,
		.system = system,
		.jobs = jobs > 0 ? jobs : kf_machine_cpus(),
		.progress = { .label = label ? label : "sandbox",
			      .hear = call->observer.progress,
			      .data = call->observer.data },
		.execute = execute,
		.data = &(struct context){ host, request },
	};

	if (!run_counted(kf_host_commons(host), &command, &result, error) ||
	    !record(call, request, &result, error))
		return false;
	if (result.layer &&
	    !kf_attach_script(call, "command", kf_script_for_command(request), error))
		return false;
	tend_cache(host, &result);
	return (reply->json = describe(request, &result, error)) != NULL;
}

static const kf_service service = { .name = "sandbox",
				    .need = KFLOW_NEEDS_SANDBOX,
				    .serve = serve };
KF_SERVICE(service);
