#include <string.h>

#include "engine/scope.h"
#include "trajectory/runs.h"
#include "trajectory/spans.h"

static bool put_blob(void *data, const char *id, GBytes *content, GError **error)
{
	const kf_run *run = data;

	return kf_store_put_blob(run->engine.store, kf_run_number(run), id, content, error);
}

static GBytes *get_blob(void *data, const char *id, GError **error)
{
	const kf_run *run = data;

	return kf_store_get_blob(run->engine.store, id, error);
}

kf_run *kf_run_new(const kf_engine *engine, kf_flow *flow)
{
	kf_run *run = g_new0(kf_run, 1);

	run->engine = *engine;
	run->flow = flow;
	run->host = kf_host_new(engine->config, engine->commons);
	run->blobs = (kf_blob_store){ .put = put_blob, .get = get_blob, .data = run };
	run->row = json_pack("{s:{s:i, s:{}}}", "setup", "version", KF_SETUP_VERSION, "budget");
	return run;
}

void kf_run_free(kf_run *run)
{
	if (!run)
		return;
	kf_host_free(run->host);
	g_clear_pointer(&run->roles, kf_roles_free);
	g_clear_pointer(&run->workspace, kf_workspace_free);
	kf_flow_free(run->flow);
	if (kf_run_number(run))
		kf_store_unlock_run(run->engine.store, kf_run_number(run));
	json_decref(run->row);
	g_free(run);
}

static bool choose_models(kf_run *run, const kf_run_options *options, GError **error)
{
	json_t *setup = kf_run_setup(run->row);

	run->roles = kf_roles_new(run->flow, options->models, setup, run->engine.config,
				  run->engine.store, error);
	if (!run->roles)
		return false;
	run->recording = options->replays ?: kf_roles_recording(run->roles);
	json_object_update_new(setup, kf_roles_save(run->roles));
	json_object_update(json_object_get(setup, "budget"), options->budget);
	return kf_budget_check_prices(run, error);
}

bool kf_run_check_models(const kf_engine *engine, kf_flow *flow, const kf_run_options *options,
			 GError **error)
{
	g_autoptr(kf_run) run = kf_run_new(engine, kf_flow_ref(flow));

	return choose_models(run, options, error);
}

bool kf_run_prepare(kf_run *run, const json_t *inputs, const kf_run_options *options,
		    GError **error)
{
	json_t *setup = kf_run_setup(run->row);
	json_t *fitted = kf_schema_conform(run->flow->inputs, inputs, error);

	if (!fitted) {
		kf_fail_in(error, "the inputs of %s", run->flow->name);
		return kf_fail_as(error, KF_ERROR_INPUT);
	}
	kf_host_grant_paths(run->host, run->flow->inputs, fitted);
	json_object_set_new(setup, "inputs", fitted);

	/* It decides where an agent's summaries fall, so it must not change under the journal. */
	if (!json_object_get(setup, "compact_above"))
		json_object_set(setup, "compact_above",
				json_object_get(kf_config_section(run->engine.config, "requests"),
						"compact_above"));
	return choose_models(run, options, error);
}

static bool save_workspace(kf_run *run, GError **error)
{
	json_t *saved = kf_workspace_save(run->workspace, &run->blobs, error);

	json_object_set_new(run->row, "workspace", saved);
	return saved && kf_runs_update(run->engine.store, run->row, error);
}

/* From here on the run is tied to this commit and change, whatever becomes of HEAD. */
static bool pin_workspace(G_GNUC_UNUSED kf_workspace *workspace, const char *summary, void *data,
			  GError **error)
{
	kf_run *run = data;

	json_object_set_new(run->row, "subject", kf_json_text(summary, -1));
	kf_run_note(run, "%s", summary);

	g_autoptr(kf_transaction) transaction = kf_transaction_begin(run->engine.store, error);
	return transaction && save_workspace(run, error) &&
	       kf_transaction_commit(transaction, error);
}

bool kf_run_add(kf_run *run, const char *id, GError **error)
{
	kf_store *store = run->engine.store;
	g_autoptr(json_t) added = kf_runs_add(store, id, run->flow->name, error);
	if (!added)
		return false;
	json_object_update(run->row, added);
	if (!run->flow->sources)
		return save_workspace(run, error);

	char *sources = kf_json_dump(run->flow->sources);
	g_autoptr(GBytes) bytes = g_bytes_new_take(sources, strlen(sources));
	g_autofree char *blob = kf_store_add_blob(store, kf_run_number(run), bytes, error);
	if (!blob)
		return false;
	json_object_set_new(kf_run_setup(run->row), "sources", json_string(blob));
	return save_workspace(run, error);
}

bool kf_run_store(kf_run *run, const char *id, GError **error)
{
	g_autoptr(kf_transaction) transaction = kf_transaction_begin(run->engine.store, error);

	return transaction && kf_run_add(run, id, error) &&
	       kf_transaction_commit(transaction, error);
}

kf_run *kf_run_create(const kf_engine *engine, kf_flow *flow, const json_t *inputs,
		      kf_workspace *workspace, const kf_run_options *options, GError **error)
{
	g_autoptr(kf_run) run = kf_run_new(engine, flow);

	run->workspace = workspace;
	run->names_change = options->names_change;
	if (!kf_run_prepare(run, inputs, options, error) || !kf_run_store(run, options->id, error))
		return NULL;
	return g_steal_pointer(&run);
}

/*
 * Opening early pins the commit, and tells of a patch that does not apply before a model is paid.
 * With no change named, having no repository only matters once a tool asks for it.
 */
bool kf_run_open_workspace(kf_run *run, GError **error)
{
	if (!(run->flow->needs & (KFLOW_NEEDS_READ | KFLOW_NEEDS_EDIT)))
		return true;
	return kf_workspace_open(run->workspace, run->names_change ? error : NULL) ||
	       !run->names_change;
}

static bool run_root(void *data, GError **error)
{
	kf_run *run = data;
	kf_scope top = { .run = run, .workspace = run->workspace };

	if (!kf_spans_count(run->engine.store, kf_run_number(run), &run->span_count, error) ||
	    !(run->flow->checks_out || kf_run_open_workspace(run, error)))
		return false;

	json_t *outputs = kf_run_called_flow(
		&top, NULL, run->flow, json_object_get(kf_run_setup(run->row), "inputs"), error);
	json_object_set_new(run->row, "outputs", outputs);
	return outputs;
}

static const char *status_after(const GError *failure)
{
	if (!failure)
		return "finished";
	if (kf_error_code_of(failure) == KF_ERROR_PAUSED)
		return "paused";
	return kf_error_code_of(failure) == KF_ERROR_CANCELLED ? "interrupted" : "failed";
}

void kf_run_begin(kf_run *run, const kf_run_observer *observer)
{
	if (observer)
		run->observer = *observer;
	run->clock_mark = g_get_monotonic_time();
	kf_workspace_on_open(run->workspace, pin_workspace, run);
}

bool kf_run_end(kf_run *run, const GError *failure, GError **error)
{
	if (failure)
		json_object_set_new(run->row, "error", kf_json_text(failure->message, -1));
	kf_budget_charge(run, NULL);
	json_object_set_new(run->row, "status", json_string(status_after(failure)));
	json_object_set_new(run->row, "finished", json_integer(g_get_real_time()));
	return kf_runs_update(run->engine.store, run->row, error);
}

json_t *kf_run_execute(kf_run *run, const kf_run_observer *observer, GError **error)
{
	g_autoptr(GError) failure = NULL;

	if (json_object_get(run->row, "outputs"))
		return json_incref(json_object_get(run->row, "outputs"));

	kf_run_begin(run, observer);
	kf_budget_keep_time(run, run_root, run, &failure);
	if (kf_run_end(run, failure, failure ? NULL : &failure) && !failure)
		return json_incref(json_object_get(run->row, "outputs"));
	g_propagate_error(error, g_steal_pointer(&failure));
	return NULL;
}

const json_t *kf_run_row(const kf_run *run)
{
	return run->row;
}

const kf_flow *kf_run_flow(const kf_run *run)
{
	return run->flow;
}

gint64 kf_run_recording(const kf_run *run)
{
	return run->recording;
}
