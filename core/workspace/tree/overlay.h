/*
 * The inside of a kf_tree. Its overlay names files only. It is sorted by strcmp(), which is git's
 * order, and holds nothing that the git tree has too. A file that gave way to a folder, or the
 * files of a folder that gave way to a file, are in it as removed.
 */
#pragma once

#include "workspace/tree.h"

#define KF_LONGEST_PATH 4095

/* Never changes, and so is shared between copies of a tree. */
typedef struct {
	char *path;
	kf_tree_entry entry; /* mode 0 if removed */
	kf_objects *holder;  /* of the content, if there is any */
} kf_overlay_file;

struct kf_tree {
	kf_objects *objects;
	char root[KF_ID_SIZE];
	GPtrArray *overlay;
};

static inline const kf_overlay_file *kf_overlay_at(const kf_tree *tree, size_t index)
{
	return index < tree->overlay->len ? tree->overlay->pdata[index] : NULL;
}

/* The index of the first file whose path is not before PATH. */
size_t kf_overlay_seek(const kf_tree *tree, const char *path);
/* The index of the first file after those whose paths start with the LENGTH bytes of PREFIX. */
size_t kf_overlay_skip(const kf_tree *tree, const char *prefix, size_t length);

/* CONTENT is as for kf_objects_hold(). */
void kf_overlay_set(kf_tree *tree, const char *path, const kf_tree_entry *entry, GBytes *content);
void kf_overlay_unset(kf_tree *tree, const char *path);

/* Whether a tree may hold something of this name. */
bool kf_name_is_valid(const char *name, size_t length);
bool kf_mode_is_leaf(uint32_t mode);
