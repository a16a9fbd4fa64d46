#include "sandbox/run/run.h"

#include <string.h>
#include <sys/statvfs.h>

#include "base/files.h"
#include "sandbox/layer/dir.h"
#include "sandbox/layer/source.h"
#include "sandbox/run/edits.h"
#include "sandbox/run/history.h"
#include "sandbox/run/output.h"

#define TIMED_OUT_STATUS 124 /* as from timeout(1) */
/* A linker that runs out of room deletes its output, which frees up to this much. */
#define NEARLY_FULL (8ull << 30)

void kf_sandbox_result_clear(kf_sandbox_result *result)
{
	kf_layer_free(result->layer);
	g_clear_pointer(&result->output, g_bytes_unref);
	json_decref(result->edited);
}

/* Layers of one family can start from each other. Another plugin's are never among them. */
static char *family_of(const kf_sandbox_command *command, GError **error)
{
	const json_t *request = command->request;
	g_autoptr(json_t) programs = json_array();

	kf_json_each(name, json_object_get(request, "Programs"))
		if (json_array_append_new(programs,
					  kf_system_identify(command->system,
							     json_string_value(name), error)) < 0)
			return NULL;
	return kf_layer_id(json_pack("[o, O?, O, O]", kf_json_text(command->owner, -1),
				     json_object_get(request, "Key"),
				     json_object_get(request, "Layer"), programs));
}

static char *id_of(const kf_sandbox_command *command, const char *family)
{
	static const char *const causes[] = { "Command", "Folder",  "Env", "Files",
					      "Touch",   "Nearest", NULL };
	char tree[KF_ID_SIZE];

	kf_tree_hash(command->tree, tree);

	json_t *recipe = json_pack("[s, s]", family, tree);
	for (const char *const *field = causes; *field; field++)
		json_array_append(recipe, json_object_get(command->request, *field));
	return kf_layer_id(recipe);
}

static kf_layer *find_parent(kf_sandbox_command *command, const char *family, GError **error)
{
	const char *given = kf_json_string(command->request, "Layer");
	kf_layer *nearest = kf_json_bool(command->request, "Nearest")
				    ? kf_source_nearest(command->tree, family)
				    : NULL;

	if (nearest)
		return nearest;
	if (*given)
		return kf_layer_open(given, error);
	return kf_source_export(command->tree, &command->progress, error);
}

static bool write_inputs(const kf_layer *draft, const json_t *files, const GPtrArray *changed,
			 GError **error)
{
	g_autoptr(GString) list = g_string_new(NULL);

	kf_each(char, path, changed)
		if (!strchr(path, '\n'))
			g_string_append_printf(list, "%s\n", path);
	kf_json_each_member(content, files) {
		g_autofree char *name = g_build_filename("scratch/in", kf_json_key(content), NULL);

		if (!kf_layer_write(draft, name, json_string_value(content),
				    json_string_length(content), error))
			return false;
	}
	return kf_layer_write(draft, "scratch/in/.changed", list->str, list->len, error);
}

static bool prepare(kf_sandbox_command *command, kf_layer *draft, const char *family,
		    GError **error)
{
	g_autoptr(kf_layer) parent = find_parent(command, family, error);

	if (!parent || !kf_layer_stack_on(draft, parent, error))
		return false;

	g_autoptr(GPtrArray) changed = kf_source_update(
		draft, command->tree, json_object_get(command->request, "Touch"), error);
	return changed &&
	       write_inputs(draft, json_object_get(command->request, "Files"), changed, error);
}

static GStrv environment(const kf_sandbox_command *command)
{
	GStrv env = g_new0(char *, 6);

	env[0] = g_strconcat("PATH=", command->system->search_path, NULL);
	env[1] = g_strdup("HOME=/tmp");
	env[2] = g_strdup("LC_ALL=C");
	env[3] = g_strdup_printf("JOBS=%u", command->jobs);
	env[4] = g_strdup_printf("MAKEFLAGS=-j%u", command->jobs);
	if (kf_json_bool(command->request, "History"))
		env = g_environ_setenv(env, "GIT_DIR", KF_HISTORY_GIT_DIR, TRUE);
	kf_json_each_member(value, json_object_get(command->request, "Env"))
		env = g_environ_setenv(env, kf_json_key(value), json_string_value(value), TRUE);
	return env;
}

static GStrv arguments(const json_t *request)
{
	g_autoptr(GStrvBuilder) argv = g_strv_builder_new();

	kf_json_each(word, json_object_get(request, "Command"))
		g_strv_builder_add(argv, json_string_value(word));
	return g_strv_builder_end(argv);
}

static bool run_job(kf_sandbox_command *command, const GArray *mounts, const char *scratch,
		    kf_sandbox_result *result, GError **error)
{
	g_auto(GStrv) argv = arguments(command->request);
	g_auto(GStrv) env = environment(command);
	kf_output output = { .text = g_string_new(NULL), .progress = &command->progress };
	kf_sandbox_job job = {
		.argv = (const char *const *)argv,
		.env = (const char *const *)env,
		.folder = kf_json_string(command->request, "Folder"),
		.mounts = (kf_sandbox_mount *)mounts->data,
		.mount_count = mounts->len,
		.shared = (const char *const *)command->system->shared,
		.hidden = (const char *const *)command->system->hidden,
		.scratch = scratch,
		.cpus = command->jobs,
		.output = kf_output_add,
		.data = &output,
	};
	g_autoptr(GError) failure = NULL;

	kf_progress_is_due(&command->progress); /* starts its clock */
	command->execute(command->data, &job, &result->status, &result->kind, &failure);
	result->output = kf_output_finish(&output);
	result->timed_out = failure && kf_error_code_of(failure) == KF_ERROR_TIMEOUT;
	if (result->timed_out)
		result->status = TIMED_OUT_STATUS;
	if (failure && !result->timed_out) {
		g_propagate_error(error, g_steal_pointer(&failure));
		return false;
	}
	return true;
}

static bool execute(kf_sandbox_command *command, kf_sandbox_result *result, GError **error)
{
	const kf_layer *draft = result->layer;
	g_auto(GStrv) sources = kf_layer_stack(draft, "src");
	g_auto(GStrv) outputs = kf_layer_stack(draft, "out");
	g_autofree char *inputs = kf_layer_path(draft, "scratch/in");
	g_autofree char *edits = kf_layer_path(draft, "scratch/src");
	g_autofree char *scratch = kf_layer_path(draft, "scratch/backend");

	if (!kf_dir_make(edits, error) || !kf_dir_make(scratch, error))
		return false;

	const json_t *request = command->request;
	g_autoptr(GPtrArray) history =
		kf_json_bool(request, "History")
			? kf_history_prepare(draft, command->workspace, error)
			: g_ptr_array_new();
	if (!history)
		return false;

	const kf_sandbox_mount usual[] = {
		{ "/src", (const char *const *)sources, edits,
		  !kf_json_bool(request, "TakeEdits") },
		{ "/out", (const char *const *)outputs + 1, outputs[0], false },
		{ "/in", (const char *const[]){ inputs, NULL }, NULL, false },
	};
	g_autoptr(GArray) mounts = g_array_new(FALSE, FALSE, sizeof(kf_sandbox_mount));

	g_array_append_vals(mounts, usual, G_N_ELEMENTS(usual));
	kf_each(kf_sandbox_mount, mount, history)
		g_array_append_vals(mounts, mount, 1);

	if (!run_job(command, mounts, scratch, result, error))
		return false;
	if (result->status != 0 || !kf_json_bool(request, "TakeEdits"))
		return true;
	return (result->edited = kf_edits_take(command->workspace, edits, error)) != NULL;
}

/* A failure may be the machine's, so it is never an answer from the cache. Its work still counts.
 */
static bool keep(const json_t *request, const char *family, kf_sandbox_result *result,
		 GError **error)
{
	const int killed = 128;
	kf_layer *draft = result->layer;

	if (result->status != 0)
		kf_layer_forget_id(draft);
	if (kf_json_bool(request, "Nearest") && result->status < killed)
		json_object_set_new(draft->facts, "family", json_string(family));
	json_object_set_new(draft->facts, "sandbox", json_string(result->kind));
	return kf_layer_write(draft, "output", g_bytes_get_data(result->output, NULL),
			      g_bytes_get_size(result->output), error) &&
	       kf_layer_publish(draft, error);
}

static bool recall(kf_sandbox_result *result, GError **error)
{
	g_autofree char *path = kf_layer_path(result->layer, "output");

	result->was_cached = true;
	result->kind = kf_json_string(result->layer->facts, "sandbox");
	result->output = kf_file_read(path, 2 * KF_OUTPUT_LIMIT, error);
	return result->output;
}

/* A full disk is no verdict on the tree. The message alone could be anybody's. */
static bool check_disk(const kf_sandbox_result *result, GError **error)
{
	static const char message[] = "No space left on device";
	size_t size;
	const char *output = g_bytes_get_data(result->output, &size);
	struct statvfs disk;

	if (result->status == 0 || !size || !memmem(output, size, message, strlen(message)) ||
	    statvfs(result->layer->folder, &disk) < 0 ||
	    (guint64)disk.f_bavail * disk.f_frsize > NEARLY_FULL)
		return true;
	return kf_fail(error, KF_ERROR_PAUSED,
		       "the disk of kflow's cache is full; make room, as with `kflow gc --all`");
}

bool kf_sandbox_run(kf_sandbox_command *command, kf_sandbox_result *result, GError **error)
{
	const json_t *request = command->request;
	g_autofree char *family = family_of(command, error);

	if (!family)
		return false;

	g_autofree char *id = json_object_get(request, "Key") ? id_of(command, family) : NULL;
	if (id && (result->layer = kf_layer_open(id, NULL)))
		return recall(result, error);
	if (kf_json_bool(request, "CachedOnly"))
		return true;

	result->layer = kf_layer_draft(id, kf_progress_waiting, &command->progress, error);
	if (!result->layer)
		return false;
	if (!result->layer->is_draft)
		return recall(result, error);
	if (!prepare(command, result->layer, family, error) || !execute(command, result, error) ||
	    !check_disk(result, error))
		return false;
	if (result->timed_out || !(id || kf_json_bool(request, "Keep")))
		return true;
	return keep(request, family, result, error);
}
