#include <string.h>

#include "engine/imported.h"
#include "engine/scope.h"
#include "trajectory/aflow.h"
#include "trajectory/runs.h"
#include "trajectory/spans.h"

/* Of the column `setup`. */
#define SETUP_VERSION 1

static gint64 number_of(const kf_run *run)
{
	return kf_json_int(run->row, "number");
}

static json_t *setup_of(const json_t *row)
{
	return json_object_get(row, "setup");
}

static bool put_blob(void *data, const char *id, GBytes *content, GError **error)
{
	const kf_run *run = data;

	return kf_store_put_blob(run->engine.store, number_of(run), id, content, error);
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
	run->row = json_pack("{s:{s:i, s:{}}}", "setup", "version", SETUP_VERSION, "budget");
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
	if (number_of(run))
		kf_store_unlock_run(run->engine.store, number_of(run));
	json_decref(run->row);
	g_free(run);
}

static bool choose_models(kf_run *run, const kf_run_options *options, GError **error)
{
	json_t *setup = setup_of(run->row);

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

/* Checks inputs, models and budget, and puts them into the run's setup. */
static bool prepare(kf_run *run, const json_t *inputs, const kf_run_options *options,
		    GError **error)
{
	json_t *setup = setup_of(run->row);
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

/* To be called in a transaction. */
static bool add_to_store(kf_run *run, const char *id, GError **error)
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
	g_autofree char *blob = kf_store_add_blob(store, number_of(run), bytes, error);
	if (!blob)
		return false;
	json_object_set_new(setup_of(run->row), "sources", json_string(blob));
	return save_workspace(run, error);
}

bool kf_run_store(kf_run *run, const char *id, GError **error)
{
	g_autoptr(kf_transaction) transaction = kf_transaction_begin(run->engine.store, error);

	return transaction && add_to_store(run, id, error) &&
	       kf_transaction_commit(transaction, error);
}

kf_run *kf_run_create(const kf_engine *engine, kf_flow *flow, const json_t *inputs,
		      kf_workspace *workspace, const kf_run_options *options, GError **error)
{
	g_autoptr(kf_run) run = kf_run_new(engine, flow);

	run->workspace = workspace;
	run->names_change = options->names_change;
	if (!prepare(run, inputs, options, error) || !kf_run_store(run, options->id, error))
		return NULL;
	return g_steal_pointer(&run);
}

static json_t *stored_sources(const kf_engine *engine, const json_t *earlier, GError **error)
{
	const json_t *setup = setup_of(earlier);

	if (kf_json_int(setup, "version") != SETUP_VERSION) {
		kf_fail(error, KF_ERROR_INPUT,
			"run %s was not started by this kflow or an older one, so it cannot go on; 'kflow replay' takes its answers",
			kf_json_string(earlier, "id"));
		return NULL;
	}
	if (!kf_json_string(setup, "sources")) {
		kf_fail(error, KF_ERROR_INPUT,
			"run %s records a client's calls and has no flow, so it cannot be run again",
			kf_json_string(earlier, "id"));
		return NULL;
	}

	g_autoptr(GBytes) text =
		kf_store_get_blob(engine->store, kf_json_string(setup, "sources"), error);
	g_autoptr(json_t) sources =
		text ? kf_json_parse(g_bytes_get_data(text, NULL), g_bytes_get_size(text), error)
		     : NULL;

	if (sources && !kf_json_string(sources, "root")) {
		kf_fail(error, KF_ERROR_INPUT, "the stored flow of run %s is damaged",
			kf_json_string(earlier, "id"));
		return NULL;
	}
	return g_steal_pointer(&sources);
}

kf_flow *kf_run_current_flow(const kf_engine *engine, const json_t *earlier, GError **error)
{
	g_autoptr(json_t) sources = stored_sources(engine, earlier, error);
	const char *path = kf_json_string(sources, "root");

	if (path && !json_object_get(setup_of(earlier), KF_IMPORTED) &&
	    g_file_test(path, G_FILE_TEST_IS_REGULAR))
		return kf_flow_load(path, engine->tools, error);
	return sources ? kf_flow_reload(sources, engine->tools, error) : NULL;
}

/* The inputs that the flow, which may have changed, still has. */
static json_t *known_inputs(const kf_flow *flow, const json_t *setup)
{
	json_t *inputs = json_object();

	kf_json_each_member(value, json_object_get(setup, "inputs"))
		if (kf_schema_field(flow->inputs, kf_json_key(value)))
			json_object_set(inputs, kf_json_key(value), value);
	return inputs;
}

/* An imported run does not get to choose the repository that plugins will read. */
static json_t *saved_workspace(const json_t *earlier, const char *src)
{
	json_t *saved = json_copy(json_object_get(earlier, "workspace")) ?: json_object();

	if (src || kf_imported_is_unchecked(setup_of(earlier))) {
		g_autofree char *folder = g_canonicalize_filename(src ?: ".", NULL);
		g_autofree char *escaped = g_uri_escape_string(folder, "/", TRUE);

		json_object_set_new(saved, "src", json_string(escaped));
		json_object_set_new(saved, "named", json_boolean(src));
	}
	return saved;
}

kf_workspace *kf_run_last_workspace(kf_store *store, const json_t *earlier, const char *src,
				    GError **error)
{
	kf_run reader = { .engine.store = store };
	kf_blob_store blobs = { .get = get_blob, .data = &reader };
	g_autoptr(json_t) saved = saved_workspace(earlier, src);
	g_autoptr(json_t) last =
		kf_store_row(store,
			     "SELECT edits FROM spans WHERE run = :number AND finished IS NOT NULL "
			     "ORDER BY finished DESC, nesting LIMIT 1",
			     earlier, error);
	g_autoptr(kf_workspace) workspace =
		last ? kf_workspace_restore(saved, &blobs, error) : NULL;

	if (!workspace || !kf_workspace_restore_edits(
				  workspace, kf_json_string(last, "edits") ?: "", &blobs, error))
		return NULL;
	return g_steal_pointer(&workspace);
}

static kf_workspace *inherit_workspace(kf_run *run, const json_t *earlier,
				       const kf_run_options *options, GError **error)
{
	g_autoptr(json_t) saved = saved_workspace(earlier, options->site.src);
	g_autofree char *src = g_uri_unescape_string(kf_json_string(saved, "src"), NULL);
	kf_workspace_options site = options->site;

	site.src = src;
	run->names_change = options->names_change;
	return options->names_change ? kf_workspace_new(&site, error)
				     : kf_workspace_restore(saved, &run->blobs, error);
}

static bool inherit(kf_run *run, const json_t *earlier, const kf_run_options *options,
		    GError **error)
{
	g_autoptr(json_t) inputs = known_inputs(run->flow, setup_of(earlier));
	json_t *setup = setup_of(run->row);

	json_object_update(inputs, options->inputs);
	json_object_update_new(setup, json_deep_copy(setup_of(earlier)));
	json_object_del(setup, KF_AFLOW_ORIGINAL);
	if (!kf_imported_check(setup, run->flow, inputs, options, error))
		return false;
	run->has_history = true;
	run->workspace = inherit_workspace(run, earlier, options, error);
	return run->workspace && prepare(run, inputs, options, error);
}

kf_run *kf_run_resume(const kf_engine *engine, const json_t *earlier, const kf_run_options *options,
		      GError **error)
{
	const char *id = kf_json_string(earlier, "id");
	g_autoptr(kf_run) run = kf_run_new(engine, NULL);

	if (!kf_store_lock_run(engine->store, kf_json_int(earlier, "number"))) {
		kf_fail(error, KF_ERROR_INPUT, "run %s is already running in another process", id);
		return NULL;
	}
	json_object_set(run->row, "number", json_object_get(earlier, "number"));

	/* Its last owner may have gone on between the reading of EARLIER and the lock. */
	g_autoptr(json_t) latest = kf_runs_find(engine->store, id, error);
	g_autoptr(json_t) sources = latest ? stored_sources(engine, latest, error) : NULL;
	run->flow = sources ? kf_flow_reload(sources, engine->tools, error) : NULL;

	g_autoptr(json_t) models = kf_roles_narrow(options->models, setup_of(latest));
	kf_run_options narrowed = *options;

	narrowed.models = models;
	if (!run->flow || !inherit(run, latest, &narrowed, error))
		return NULL;
	run->names_change = kf_workspace_has_untried_change(run->workspace);

	json_object_update_missing(run->row, latest);
	json_object_set_new(run->row, "workspace", saved_workspace(latest, options->site.src));
	json_object_del(run->row, "error");
	if (json_object_get(run->row, "outputs"))
		return g_steal_pointer(&run);
	json_object_del(run->row, "finished");
	json_object_set_new(run->row, "status", json_string("running"));
	return kf_runs_update(engine->store, run->row, error) ? g_steal_pointer(&run) : NULL;
}

kf_run *kf_run_fork(const kf_engine *engine, const json_t *earlier, gint64 seq, kf_flow *flow,
		    const kf_run_options *options, GError **error)
{
	g_autoptr(kf_run) run = kf_run_new(engine, flow);

	if (!inherit(run, earlier, options, error))
		return NULL;
	json_object_set(run->row, "subject", json_object_get(earlier, "subject"));
	json_object_set_new(setup_of(run->row), "forked_from",
			    json_pack("{s:O, s:I}", "run", json_object_get(earlier, "id"), "seq",
				      (json_int_t)seq));

	g_autoptr(kf_transaction) transaction = kf_transaction_begin(engine->store, error);
	if (!transaction || !add_to_store(run, options->id, error) ||
	    !kf_spans_copy_before(engine->store, kf_json_int(earlier, "number"), seq,
				  number_of(run), error) ||
	    !kf_transaction_commit(transaction, error))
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

	if (!kf_spans_count(run->engine.store, number_of(run), &run->span_count, error) ||
	    !(run->flow->checks_out || kf_run_open_workspace(run, error)))
		return false;

	json_t *outputs = kf_run_called_flow(&top, NULL, run->flow,
					     json_object_get(setup_of(run->row), "inputs"), error);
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
