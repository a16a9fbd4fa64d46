/*
 * Saving and restoring. Everything is stored under git's id for its bytes. A tree is stored as its
 * manifest and the content of its overlay, so restoring one needs no repository.
 */
#include <string.h>

#include "base/util.h"
#include "workspace/source.h"

#define VERSION 1

static void hash_bytes(GBytes *content, char id[KF_ID_SIZE])
{
	kf_objects_hash(g_bytes_get_data(content, NULL), g_bytes_get_size(content), id);
}

static bool put(const kf_blob_store *store, GBytes *content, char id[KF_ID_SIZE], GError **error)
{
	hash_bytes(content, id);
	return store->put(store->data, id, content, error);
}

static bool put_tree(const kf_blob_store *store, const kf_tree *tree, char id[KF_ID_SIZE],
		     GError **error)
{
	g_autoptr(GPtrArray) files = kf_tree_overlay_ids(tree);
	g_autoptr(GBytes) manifest = kf_tree_manifest(tree);

	kf_each(const char, file, files) {
		g_autoptr(GBytes) content = kf_tree_read_id(tree, file, error);

		if (!content || !store->put(store->data, file, content, error))
			return false;
	}
	return put(store, manifest, id, error);
}

static bool get_file(const kf_blob_store *store, kf_objects *objects, const char *id,
		     GError **error)
{
	g_autoptr(GBytes) stored = store->get(store->data, id, error);
	size_t size;

	if (!stored)
		return false;

	/* The copy has a NUL after it. The tree holds the id already, and so keeps the content. */
	const char *data = g_bytes_get_data(stored, &size);
	g_autoptr(GBytes) content = g_string_free_to_bytes(g_string_new_len(data, size));
	kf_objects_hold(objects, id, content);
	kf_objects_release(objects, id);
	return true;
}

static kf_tree *get_tree(const kf_blob_store *store, kf_objects *objects, const char *id,
			 GError **error)
{
	g_autoptr(GBytes) manifest = store->get(store->data, id, error);
	g_autoptr(kf_tree) tree = manifest ? kf_tree_from_manifest(objects, manifest, error) : NULL;
	g_autoptr(GPtrArray) files = tree ? kf_tree_overlay_ids(tree) : NULL;

	kf_each(const char, file, files)
		if (!get_file(store, objects, file, error))
			return NULL;
	return g_steal_pointer(&tree);
}

/* Names are bytes, and JSON is UTF-8. */
static void set_name(json_t *saved, const char *key, const char *name)
{
	g_autofree char *escaped = name ? g_uri_escape_string(name, "/^@{}: ", TRUE) : NULL;

	if (escaped)
		json_object_set_new(saved, key, json_string(escaped));
}

static char *get_name(const json_t *saved, const char *key)
{
	return g_uri_unescape_string(kf_json_string(saved, key), NULL);
}

json_t *kf_workspace_save(kf_workspace *workspace, const kf_blob_store *store, GError **error)
{
	const kf_source *source = workspace->source;
	g_autoptr(json_t) saved =
		json_pack("{s:i, s:b, s:b}", "version", VERSION, "named", source->folder_was_named,
			  "worktree", source->kind == KF_SOURCE_WORKTREE);
	char id[KF_ID_SIZE];

	set_name(saved, "src", source->folder);
	if (source->rev_was_named)
		set_name(saved, "rev", source->rev);
	else if (!source->start && !g_str_equal(source->rev, "HEAD"))
		set_name(saved, "head", source->rev);
	set_name(saved, "patch", source->patch);
	if (source->series) {
		g_autoptr(GBytes) series = kf_series_save(source->series);

		if (!put(store, series, id, error))
			return NULL;
		json_object_set_new(saved, "series", json_string(id));
	}
	if (source->start) {
		if (!put_tree(store, source->start, id, error))
			return NULL;
		json_object_update_new(saved, json_pack("{s:s, s:s, s:s, s:s}", "commit",
							source->commit, "base", source->base_commit,
							"tree", id, "summary", source->summary));
	}
	return g_steal_pointer(&saved);
}

static bool fail_unreadable(GError **error)
{
	return kf_fail(error, KF_ERROR_INPUT,
		       "the saved workspace is damaged, or was written by a newer kflow");
}

static bool restore_series(kf_source *source, const char *id, const kf_blob_store *store,
			   GError **error)
{
	if (!id)
		return fail_unreadable(error);

	g_autoptr(GBytes) stored = store->get(store->data, id, error);
	source->series = stored ? kf_series_load(stored, error) : NULL;
	return source->series != NULL;
}

static bool restore_choice(kf_source *source, const json_t *saved, const kf_blob_store *store,
			   GError **error)
{
	const char *commit, *base, *tree, *summary;

	if (json_unpack((json_t *)saved, "{s:s, s:s, s:s, s:s}", "commit", &commit, "base", &base,
			"tree", &tree, "summary", &summary) < 0 ||
	    !kf_objects_is_id(commit) || (*base && !kf_objects_is_id(base)))
		return fail_unreadable(error);

	g_strlcpy(source->commit, commit, KF_ID_SIZE);
	g_strlcpy(source->base_commit, base, KF_ID_SIZE);
	source->summary = g_strdup(summary);
	source->start = get_tree(store, source->objects, tree, error);
	return source->start != NULL;
}

kf_workspace *kf_workspace_restore(const json_t *saved, const kf_blob_store *store, GError **error)
{
	g_autofree char *src = get_name(saved, "src");
	g_autofree char *rev = get_name(saved, "rev");
	g_autofree char *patch = get_name(saved, "patch");
	g_autofree char *head = get_name(saved, "head");
	kf_workspace_options options = { src, rev, patch, kf_json_bool(saved, "worktree"), head };

	if (kf_json_int(saved, "version") != VERSION || !src) {
		fail_unreadable(error);
		return NULL;
	}

	g_autoptr(kf_workspace) workspace = kf_workspace_for(&options);
	kf_source *source = workspace->source;

	source->folder_was_named = kf_json_bool(saved, "named");
	if (patch && !restore_series(source, kf_json_string(saved, "series"), store, error))
		return NULL;
	if (json_object_get(saved, "commit") && !restore_choice(source, saved, store, error))
		return NULL;
	return g_steal_pointer(&workspace);
}

void kf_workspace_patch_id(const kf_workspace *workspace, char id[KF_ID_SIZE])
{
	const kf_series *series = workspace->source->series;
	g_autoptr(GBytes) saved = series ? kf_series_save(series) : NULL;

	*id = '\0';
	if (saved)
		hash_bytes(saved, id);
}

const char *kf_workspace_edits_id(kf_workspace *workspace)
{
	if (!workspace->edited || *workspace->edits_id)
		return workspace->edits_id;

	const kf_tree *start = workspace->source->start;
	g_autoptr(GBytes) now = kf_tree_manifest(workspace->edited);
	g_autoptr(GBytes) before = start ? kf_tree_manifest(start) : NULL;

	if (!before || !g_bytes_equal(before, now))
		hash_bytes(now, workspace->edits_id);
	return workspace->edits_id;
}

bool kf_workspace_save_edits(kf_workspace *workspace, const kf_blob_store *store, GError **error)
{
	return !*kf_workspace_edits_id(workspace) ||
	       put_tree(store, workspace->edited, workspace->edits_id, error);
}

bool kf_workspace_restore_edits(kf_workspace *workspace, const char *id, const kf_blob_store *store,
				GError **error)
{
	if (g_str_equal(id, kf_workspace_edits_id(workspace)))
		return true;

	kf_tree *edited = *id ? get_tree(store, workspace->source->objects, id, error) : NULL;
	if (*id && !edited)
		return false;
	kf_workspace_set_edits(workspace, edited);
	return true;
}
