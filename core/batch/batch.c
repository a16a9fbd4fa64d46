#include "base/files.h"
#include "base/schema.h"
#include "batch/internal.h"
#include "engine/inputs.h"
#include "trajectory/runs.h"
#include "workspace/patch/remote.h"

#define NAME_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_+-"

static bool read_lines(kf_batch *batch, GError **error)
{
	const char *path = batch->options.path;

	batch->file = kf_file_read(path, KF_JSONL_SIZE_LIMIT, error);
	if (!batch->file)
		return false;
	batch->lines = kf_jsonl_split(batch->file, error);
	if (!batch->lines)
		return kf_fail_in(error, "cannot use %s",
				  g_str_equal(path, "-") ? "standard input" : path);
	batch->folder = kf_input_folder(path);
	batch->entries = g_new0(kf_entry, batch->lines->len);
	batch->tally.lines = batch->lines->len;
	return true;
}

static bool any_line(const kf_batch *batch, const char *field, bool has_it)
{
	for (size_t index = 0; index < batch->lines->len; index++) {
		g_autoptr(json_t) line = kf_batch_parse_line(batch, index, NULL);

		if (line && (json_object_get(line, field) != NULL) == has_it)
			return true;
	}
	return false;
}

static bool check_common_patch(const char *patch, GError **error)
{
	return !patch || kf_patch_is_remote(patch) ||
	       g_file_test(patch, G_FILE_TEST_IS_REGULAR | G_FILE_TEST_IS_DIR) ||
	       kf_fail(error, KF_ERROR_INPUT,
		       "there is no file '%s'; in a batch, --patch is read once for each line",
		       patch);
}

/* What is wrong with the repository is told once, and not as a failure of each line. */
static bool check_site(kf_batch *batch, GError **error)
{
	const kf_workspace_options *site = &batch->options.site;
	g_autoptr(kf_workspace) workspace =
		kf_workspace_new(&(kf_workspace_options){ .src = site->src }, error);

	if (!workspace || !check_common_patch(site->patch, error))
		return false;
	if (site->rev)
		return kf_pins_resolve(batch->pins, site->rev, error);
	if (!(batch->options.flow->needs & (KFLOW_NEEDS_READ | KFLOW_NEEDS_EDIT)))
		return true;
	if (any_line(batch, "rev", false))
		batch->head = kf_pins_resolve(batch->pins, "HEAD", NULL);

	bool is_meant = site->src || site->patch || any_line(batch, "patch", true) ||
			any_line(batch, "rev", true);
	return !is_meant || kf_workspace_repository(workspace, error);
}

/* It covers what decides a result and is not in the line, so that no stale one is given. */
static char *make_id(const kf_batch *batch)
{
	const kf_batch_options *options = &batch->options;
	/* A pipe has no name but its content. */
	g_autofree char *path =
		batch->folder ? g_canonicalize_filename(options->path, NULL)
			      : g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, batch->file);
	g_autofree char *name =
		g_strcanon(g_strndup(options->flow->name, 64), NAME_CHARACTERS, '_');
	g_autoptr(json_t) all =
		json_pack("[o, O, O, O]", kf_json_text(path, -1), options->flow->sources,
			  options->models, kf_config_section(batch->engine.config, "models"));
	g_autofree char *text = json_dumps(all, JSON_COMPACT | JSON_SORT_KEYS);
	g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);

	return g_strdup_printf("%s-%.8s", g_ascii_isalnum(*name) ? name : "batch", hash);
}

static bool claim_id(kf_batch *batch, GError **error)
{
	batch->id = batch->options.id ? g_strdup(batch->options.id) : make_id(batch);
	if (!g_regex_match_simple("^[A-Za-z0-9_][A-Za-z0-9_+-]{0,99}\\z", batch->id, G_REGEX_RAW,
				  0))
		return kf_fail(error, KF_ERROR_INPUT,
			       "'%s' cannot be a batch's id; use up to 100 letters, digits and _+-",
			       batch->id);
	return kf_store_lock_name(batch->engine.store, batch->id) ||
	       kf_fail(error, KF_ERROR_INPUT, "batch %s is already running in another process",
		       batch->id);
}

static bool count_stored_runs(kf_batch *batch, GError **error)
{
	g_autofree char *prefix = g_strconcat(batch->id, ".", NULL);

	return kf_runs_count(batch->engine.store, prefix, &batch->stored_runs, error);
}

/* A line may still give those that are missing. */
static bool check_common_inputs(const kf_batch_options *options, GError **error)
{
	g_autoptr(json_t) schema = json_copy((json_t *)options->flow->inputs);

	json_object_del(schema, "required");

	g_autoptr(json_t) fitted = kf_schema_conform(schema, options->inputs, error);
	if (fitted)
		return true;
	kf_fail_in(error, "the inputs of %s", options->flow->name);
	return kf_fail_as(error, KF_ERROR_INPUT);
}

kf_batch *kf_batch_new(const kf_engine *engine, const kf_batch_options *options, GError **error)
{
	g_autoptr(kf_batch) batch = g_new0(kf_batch, 1);

	batch->options = *options;
	batch->purse.limit = kf_spending_of(options->budget);
	batch->engine = *engine;
	batch->engine.purse = &batch->purse;
	batch->repeats = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	batch->pins = kf_pins_new(options->site.src);

	if (!check_common_inputs(options, error) || !read_lines(batch, error) ||
	    !check_site(batch, error) ||
	    !kf_run_check_models(&batch->engine, options->flow,
				 &(kf_run_options){ .models = options->models }, error) ||
	    !claim_id(batch, error) || !count_stored_runs(batch, error))
		return NULL;
	return g_steal_pointer(&batch);
}

void kf_batch_free(kf_batch *batch)
{
	for (size_t index = 0; index < batch->tally.lines; index++) {
		g_free(batch->entries[index].run_id);
		json_decref(batch->entries[index].result);
	}
	g_free(batch->entries);
	g_clear_pointer(&batch->lines, g_array_unref);
	g_clear_pointer(&batch->file, g_bytes_unref);
	g_hash_table_unref(batch->repeats);
	kf_pins_free(batch->pins);
	g_free(batch->folder);
	g_free(batch->id);
	g_free(batch);
}

const char *kf_batch_id(const kf_batch *batch)
{
	return batch->id;
}

kf_batch_tally kf_batch_count(const kf_batch *batch)
{
	kf_batch_tally tally = batch->tally;

	tally.spent = batch->purse.spent;
	return tally;
}

void kf_batch_note(const kf_batch *batch, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	g_autofree char *text = g_strdup_vprintf(format, args);
	va_end(args);
	batch->observer.note(batch->observer.data, text);
}

bool kf_batch_execute(kf_batch *batch, kf_batch_venue *venue, const kf_batch_observer *observer,
		      GError **error)
{
	g_autoptr(GError) failure = NULL;

	batch->observer = *observer;

	kf_task *courier = kf_task_start(kf_batch_deliver, batch);
	venue(batch, &failure);
	*batch->tally.activity = '\0';
	if (failure && kf_error_code_of(failure) == KF_ERROR_INPUT)
		kf_task_cancel(courier);
	else
		kf_batch_end_the_rest(batch);
	kf_task_join(courier);

	if (!failure)
		return kf_task_check(error);
	/* The purse knows what has been spent since the first run paused. */
	if (kf_error_code_of(failure) != KF_ERROR_PAUSED || kf_purse_check(&batch->purse, error))
		g_propagate_error(error, g_steal_pointer(&failure));
	return false;
}
