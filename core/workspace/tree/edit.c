#include <string.h>

#include "base/util.h"
#include "workspace/tree/path.h"

bool kf_tree_entry_equal(const kf_tree_entry *a, const kf_tree_entry *b)
{
	return a->mode == b->mode && g_str_equal(a->id, b->id);
}

/* Keeps the overlay free of what the git tree says too, so that equal files give equal hashes. */
static bool put(kf_tree *tree, const char *path, const kf_tree_entry *entry, GBytes *content,
		GError **error)
{
	g_autoptr(kf_tree) bare = kf_tree_new(tree->objects, tree->root);
	kf_tree_entry below;

	if (!kf_tree_stat(bare, path, &below, error))
		return false;
	if (below.mode == KFLOW_MODE_FOLDER)
		below = (kf_tree_entry){ 0 };

	if (kf_tree_entry_equal(&below, entry))
		kf_overlay_unset(tree, path);
	else
		kf_overlay_set(tree, path, entry, content);
	return true;
}

/* Returns PATH in its plain form, unless a folder is there. */
static char *find_leaf(const kf_tree *tree, const char *path, kf_path_rules rules, kf_node *node,
		       GError **error)
{
	g_autofree char *plain = kf_path_find(tree, path, rules, node, error);

	if (plain && node->mode == KFLOW_MODE_FOLDER) {
		kf_fail(error, KF_ERROR_MISTAKE, "'%s' is a folder, not a file", path);
		return NULL;
	}
	return g_steal_pointer(&plain);
}

static GBytes *copy_with_nul(const void *data, size_t size)
{
	return g_string_free_to_bytes(g_string_new_len(size ? data : "", size));
}

bool kf_tree_write(kf_tree *tree, const char *path, uint32_t mode, const void *data, size_t size,
		   GError **error)
{
	kf_node node;
	g_autofree char *plain = find_leaf(tree, path, KF_PATH_WRITABLE, &node, error);
	kf_tree_entry entry = { .mode = mode };

	if (!plain)
		return false;
	if (!mode)
		entry.mode = node.mode == KFLOW_MODE_EXECUTABLE ? node.mode : KFLOW_MODE_FILE;
	if (!kf_mode_is_leaf(entry.mode))
		return kf_fail(error, KF_ERROR_MISTAKE, "%o is not the mode of a file", mode);

	g_autoptr(GBytes) content = copy_with_nul(data, size);
	if (entry.mode != KFLOW_MODE_SUBMODULE)
		kf_objects_hash(data, size, entry.id);
	else if (size == KF_ID_SIZE - 1 && kf_objects_is_id(g_bytes_get_data(content, NULL)))
		memcpy(entry.id, data, size);
	else
		return kf_fail(error, KF_ERROR_MISTAKE,
			       "the submodule '%s' needs a commit's full id", path);
	return put(tree, plain, &entry, content, error);
}

bool kf_tree_remove(kf_tree *tree, const char *path, GError **error)
{
	kf_node node;
	g_autofree char *plain = find_leaf(tree, path, KF_PATH_MUST_EXIST, &node, error);

	return plain && put(tree, plain, &(kf_tree_entry){ 0 }, NULL, error);
}

static bool take_file(kf_tree *tree, const kf_change *change, GError **error)
{
	kf_node node;
	g_autofree char *plain = find_leaf(tree, change->path, KF_PATH_WRITABLE, &node, error);

	return plain && put(tree, plain, &change->new, NULL, error);
}

bool kf_tree_take(kf_tree *tree, const GPtrArray *changes, GError **error)
{
	/* Removals go first, as they may make room for the rest. */
	kf_each(const kf_change, change, changes)
		if (!change->new.mode && !kf_tree_remove(tree, change->path, error))
			return false;
	kf_each(const kf_change, change, changes)
		if (change->new.mode && !take_file(tree, change, error))
			return false;
	return true;
}
