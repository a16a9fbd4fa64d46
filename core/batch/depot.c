#include "batch/depot.h"

#include "base/files.h"
#include "base/process.h"
#include "exchange/export.h"
#include "exchange/import.h"
#include "sandbox/layer/dir.h"
#include "trajectory/runs.h"

#define FORMAT "kflow-shards"
#define VERSION 1
#define NOTE_SIZE_LIMIT (16 << 20)

char *kf_depot_of(const kf_config *config, const char *id)
{
	const char *chosen = kf_json_string(kf_config_section(config, "batch"), "folder");
	g_autofree char *parent = chosen ? g_canonicalize_filename(chosen, NULL)
					 : kf_home_path(KF_HOME_DATA, "batches");

	/* The suffix keeps an id from naming a folder of the user's, which would be deleted. */
	return g_strconcat(parent, "/", id, ".shards", NULL);
}

char *kf_depot_shard_path(const char *depot, unsigned shard, const char *name)
{
	return g_strdup_printf("%s/%u/%s", depot, shard, name);
}

GPtrArray *kf_depot_list(const char *folder)
{
	return kf_folder_list(folder, ".json");
}

static json_t *read_note(const char *path, GError **error)
{
	g_autoptr(GBytes) text = kf_file_read(path, NOTE_SIZE_LIMIT, error);

	return text ? kf_json_parse(g_bytes_get_data(text, NULL), g_bytes_get_size(text), error)
		    : NULL;
}

static bool write_note(const char *path, const json_t *note, GError **error)
{
	g_autofree char *text = kf_json_dump(note);

	return g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600,
					error);
}

static char *round_path(const char *depot)
{
	return g_build_filename(depot, "round.json", NULL);
}

bool kf_depot_has_round(const char *depot)
{
	g_autofree char *path = round_path(depot);

	return g_file_test(path, G_FILE_TEST_EXISTS);
}

json_t *kf_depot_read_round(const char *depot, GError **error)
{
	g_autofree char *path = round_path(depot);
	g_autoptr(json_t) round = read_note(path, error);

	if (!round)
		kf_fail_in(error, "%s has no work for shards", depot);
	else if (g_strcmp0(kf_json_string(round, "format"), FORMAT) != 0 ||
		 kf_json_int(round, "version") != VERSION || !kf_json_string(round, "name"))
		kf_fail(error, KF_ERROR_INPUT, "%s is damaged, or was written by a newer kflow",
			path);
	else
		return g_steal_pointer(&round);
	return NULL;
}

bool kf_depot_write_round(const char *depot, json_t *round, GError **error)
{
	g_autofree char *path = round_path(depot);

	json_object_update_new(round,
			       json_pack("{s:s, s:i}", "format", FORMAT, "version", VERSION));
	return write_note(path, round, error);
}

void kf_depot_remove(const char *depot)
{
	g_autofree char *path = round_path(depot);

	remove(path);
	kf_dir_remove(depot);
}

json_t *kf_depot_read_state(const char *depot, unsigned shard)
{
	g_autofree char *path = kf_depot_shard_path(depot, shard, "state.json");

	return read_note(path, NULL) ?: json_object();
}

bool kf_depot_write_state(const char *depot, unsigned shard, const json_t *state, GError **error)
{
	g_autofree char *path = kf_depot_shard_path(depot, shard, "state.json");

	return write_note(path, state, error);
}

json_t *kf_depot_read_run(const char *path, GError **error)
{
	g_autoptr(GBytes) text = kf_file_read(path, KF_IMPORT_SIZE_LIMIT, error);
	g_autoptr(json_t) bundle = text ? kf_import_read(g_bytes_get_data(text, NULL) ?: "",
							 g_bytes_get_size(text), error)
					: NULL;

	if (kf_json_string(json_object_get(bundle, "run"), "id"))
		return g_steal_pointer(&bundle);
	if (bundle)
		kf_fail(error, KF_ERROR_INPUT, "its run has no id");
	kf_fail_in(error, "%s", path);
	return NULL;
}

static bool export_to(int fd, const char *path, kf_store *store, const json_t *run, GError **error)
{
	FILE *out = fd >= 0 ? fdopen(fd, "w") : NULL;

	if (!out)
		return kf_fail_errno(error, "cannot write %s", path);

	bool exported = kf_export_json(store, run, out, error);
	bool is_whole = !ferror(out);
	if (fclose(out) == 0 && is_whole)
		return exported;
	return exported && kf_fail_errno(error, "cannot write %s", path);
}

bool kf_depot_write_run(const char *path, kf_store *store, const char *id, GError **error)
{
	g_autoptr(json_t) run = kf_runs_get(store, id, error);
	g_autofree char *draft = g_strconcat(path, ".XXXXXX", NULL);

	if (!run)
		return false;
	if (export_to(g_mkstemp(draft), path, store, run, error) &&
	    (rename(draft, path) == 0 || kf_fail_errno(error, "cannot write %s", path)))
		return true;
	remove(draft);
	return false;
}

bool kf_depot_copy_data(const char *from, const char *to, GError **error)
{
	for (const char *const *name = (const char *[]){ "plugins", "shared", NULL }; *name;
	     name++) {
		g_autofree char *source = g_build_filename(from, *name, NULL);
		const char *argv[] = { "cp", "-RH", "--reflink=auto", "--", source, to, NULL };
		g_autofree char *output = NULL;

		if (g_file_test(source, G_FILE_TEST_IS_DIR) &&
		    !(output = kf_process_output(argv, NULL, error)))
			return false;
	}
	return true;
}
