/* Runs that are made of an earlier one: resumed, forked or replayed. */
#include "engine/imported.h"
#include "engine/scope.h"
#include "trajectory/aflow.h"
#include "trajectory/runs.h"
#include "trajectory/spans.h"

static json_t *stored_sources(const kf_engine *engine, const json_t *earlier, GError **error)
{
	const json_t *setup = kf_run_setup(earlier);

	if (kf_json_int(setup, "version") != KF_SETUP_VERSION) {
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

	if (path && !json_object_get(kf_run_setup(earlier), KF_IMPORTED) &&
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

	if (src || kf_imported_is_unchecked(kf_run_setup(earlier))) {
		g_autofree char *folder = g_canonicalize_filename(src ?: ".", NULL);
		g_autofree char *escaped = g_uri_escape_string(folder, "/", TRUE);

		json_object_set_new(saved, "src", json_string(escaped));
		json_object_set_new(saved, "named", json_boolean(src));
	}
	return saved;
}

static GBytes *read_blob(void *store, const char *id, GError **error)
{
	return kf_store_get_blob(store, id, error);
}

kf_workspace *kf_run_last_workspace(kf_store *store, const json_t *earlier, const char *src,
				    GError **error)
{
	kf_blob_store blobs = { .get = read_blob, .data = store };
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
	g_autoptr(json_t) inputs = known_inputs(run->flow, kf_run_setup(earlier));
	json_t *setup = kf_run_setup(run->row);

	json_object_update(inputs, options->inputs);
	json_object_update_new(setup, json_deep_copy(kf_run_setup(earlier)));
	json_object_del(setup, KF_AFLOW_ORIGINAL);
	if (!kf_imported_check(setup, run->flow, inputs, options, error))
		return false;
	run->has_history = true;
	run->workspace = inherit_workspace(run, earlier, options, error);
	return run->workspace && kf_run_prepare(run, inputs, options, error);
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

	g_autoptr(json_t) models = kf_roles_narrow(options->models, kf_run_setup(latest));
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
	json_object_set_new(kf_run_setup(run->row), "forked_from",
			    json_pack("{s:O, s:I}", "run", json_object_get(earlier, "id"), "seq",
				      (json_int_t)seq));

	g_autoptr(kf_transaction) transaction = kf_transaction_begin(engine->store, error);
	if (!transaction || !kf_run_add(run, options->id, error) ||
	    !kf_spans_copy_before(engine->store, kf_json_int(earlier, "number"), seq,
				  kf_run_number(run), error) ||
	    !kf_transaction_commit(transaction, error))
		return NULL;
	return g_steal_pointer(&run);
}
