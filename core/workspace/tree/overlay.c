#include "workspace/tree/overlay.h"

#include <string.h>

static void file_clear(void *data)
{
	kf_overlay_file *file = data;

	if (file->holder)
		kf_objects_release(file->holder, file->entry.id);
	g_free(file->path);
}

static void file_unref(void *file)
{
	g_atomic_rc_box_release_full(file, file_clear);
}

kf_tree *kf_tree_new(kf_objects *objects, const char *root)
{
	kf_tree *tree = g_new0(kf_tree, 1);

	tree->objects = objects ? kf_objects_ref(objects) : kf_objects_new();
	tree->overlay = g_ptr_array_new_with_free_func(file_unref);
	g_strlcpy(tree->root, root ? root : KF_EMPTY_TREE, KF_ID_SIZE);
	return tree;
}

kf_tree *kf_tree_copy(const kf_tree *tree)
{
	kf_tree *copy = kf_tree_new(tree->objects, tree->root);

	for (size_t i = 0; i < tree->overlay->len; i++)
		g_ptr_array_add(copy->overlay, g_atomic_rc_box_acquire(tree->overlay->pdata[i]));
	return copy;
}

void kf_tree_free(kf_tree *tree)
{
	if (!tree)
		return;
	g_ptr_array_unref(tree->overlay);
	kf_objects_unref(tree->objects);
	g_free(tree);
}

void kf_tree_swap(kf_tree *a, kf_tree *b)
{
	kf_tree former = *a;

	*a = *b;
	*b = former;
}

kf_objects *kf_tree_objects(const kf_tree *tree)
{
	return tree->objects;
}

const char *kf_tree_root(const kf_tree *tree)
{
	return tree->root;
}

/* The first index at which strncmp(path, KEY, LENGTH) is at least LEAST. */
static size_t bisect(const kf_tree *tree, const char *key, size_t length, int least)
{
	size_t low = 0, high = tree->overlay->len;

	while (low < high) {
		size_t middle = low + (high - low) / 2;
		const kf_overlay_file *file = tree->overlay->pdata[middle];

		if (strncmp(file->path, key, length) < least)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

size_t kf_overlay_seek(const kf_tree *tree, const char *path)
{
	return bisect(tree, path, strlen(path), 0);
}

size_t kf_overlay_skip(const kf_tree *tree, const char *prefix, size_t length)
{
	return bisect(tree, prefix, length, 1);
}

void kf_overlay_unset(kf_tree *tree, const char *path)
{
	size_t index = kf_overlay_seek(tree, path);
	const kf_overlay_file *file = kf_overlay_at(tree, index);

	if (file && g_str_equal(file->path, path))
		g_ptr_array_remove_index(tree->overlay, index);
}

void kf_overlay_set(kf_tree *tree, const char *path, const kf_tree_entry *entry, GBytes *content)
{
	kf_overlay_file *file = g_atomic_rc_box_new0(kf_overlay_file);

	file->path = g_strdup(path);
	file->entry = *entry;
	if (entry->mode && entry->mode != KFLOW_MODE_SUBMODULE) {
		file->holder = tree->objects;
		kf_objects_hold(file->holder, entry->id, content);
	}
	kf_overlay_unset(tree, file->path);
	g_ptr_array_insert(tree->overlay, kf_overlay_seek(tree, file->path), file);
}

bool kf_name_is_valid(const char *name, size_t length)
{
	bool dots = length <= 2 && strncmp(name, "..", length) == 0;
	bool git = length == 4 && g_ascii_strncasecmp(name, ".git", length) == 0;

	return !dots && !git && !memchr(name, '/', length);
}

bool kf_mode_is_leaf(uint32_t mode)
{
	return mode == KFLOW_MODE_FILE || mode == KFLOW_MODE_EXECUTABLE ||
	       mode == KFLOW_MODE_LINK || mode == KFLOW_MODE_SUBMODULE;
}
