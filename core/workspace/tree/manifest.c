/*
 * A manifest is a row of strings, each followed by a NUL: the format's name, the root's id, and for
 * each file of the overlay its mode in octal, its id and its path.
 */
#include <string.h>

#include "base/util.h"
#include "workspace/tree/overlay.h"

#define FORMAT "kflow tree 1"

GBytes *kf_tree_manifest(const kf_tree *tree)
{
	GString *manifest = g_string_new(NULL);

	g_string_append_printf(manifest, "%s%c%s%c", FORMAT, 0, tree->root, 0);
	kf_each(const kf_overlay_file, file, tree->overlay)
		g_string_append_printf(manifest, "%o%c%s%c%s%c", file->entry.mode, 0,
				       file->entry.id, 0, file->path, 0);
	return g_string_free_to_bytes(manifest);
}

GPtrArray *kf_tree_overlay_ids(const kf_tree *tree)
{
	GPtrArray *ids = g_ptr_array_new();

	kf_each(kf_overlay_file, file, tree->overlay)
		if (file->holder)
			g_ptr_array_add(ids, file->entry.id);
	return ids;
}

void kf_tree_hash(const kf_tree *tree, char hash[KF_ID_SIZE])
{
	if (tree->overlay->len == 0) {
		memcpy(hash, tree->root, KF_ID_SIZE);
		return;
	}

	g_autoptr(GBytes) manifest = kf_tree_manifest(tree);
	kf_objects_hash(g_bytes_get_data(manifest, NULL), g_bytes_get_size(manifest), hash);
}

/* Returns "" past the end. */
static const char *take_string(const char **at, const char *end)
{
	const char *string = *at;
	const char *nul = string < end ? memchr(string, 0, end - string) : NULL;

	*at = nul ? nul + 1 : end;
	return nul ? string : "";
}

static bool is_plain_path(const char *path)
{
	for (const char *name = path;; name++) {
		size_t length = strcspn(name, "/");

		if (!kf_name_is_valid(name, length))
			return false;
		name += length;
		if (!*name)
			return name - path <= KF_LONGEST_PATH;
	}
}

static bool take_file(kf_tree *tree, const char **at, const char *end)
{
	const char *mode = take_string(at, end);
	const char *id = take_string(at, end);
	const char *path = take_string(at, end);
	kf_tree_entry entry = { .mode = g_ascii_strtoull(mode, NULL, 8) };
	bool valid = entry.mode ? kf_mode_is_leaf(entry.mode) && kf_objects_is_id(id) : !*id;

	if (!valid || !is_plain_path(path))
		return false;
	g_strlcpy(entry.id, id, KF_ID_SIZE);
	kf_overlay_set(tree, path, &entry, NULL);
	return true;
}

kf_tree *kf_tree_from_manifest(kf_objects *objects, GBytes *manifest, GError **error)
{
	size_t size;
	const char *at = g_bytes_get_data(manifest, &size);
	const char *end = size ? at + size : at;
	const char *format = take_string(&at, end);
	const char *root = take_string(&at, end);
	g_autoptr(kf_tree) tree = kf_tree_new(objects, root);
	bool valid = g_str_equal(format, FORMAT) && kf_objects_is_id(root);

	while (valid && at < end)
		valid = take_file(tree, &at, end);
	if (!valid) {
		kf_fail(error, KF_ERROR_FAILED,
			"a tree's list of files is damaged, or was written by a newer kflow");
		return NULL;
	}
	return g_steal_pointer(&tree);
}
