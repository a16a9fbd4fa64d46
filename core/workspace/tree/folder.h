/* One folder of a tree: what the git tree has there, merged with what the overlay has. */
#pragma once

#include "workspace/tree/overlay.h"

typedef struct {
	const char *name; /* with no NUL after it; lasts as long as the folder */
	size_t length;
	uint32_t mode;
	/* Of the content. For a folder, of the git tree under it, or "" if there is none. */
	char id[KF_ID_SIZE];
	bool overlaid; /* it is a folder that the overlay reaches into */
} kf_node;

typedef struct {
	GBytes *object;
	GArray *nodes; /* in git's order */
} kf_folder;

/* PREFIX is the folder's path and a slash, or "" for the root. ID is that of its node. */
bool kf_folder_read(kf_folder *folder, const kf_tree *tree, const char *prefix, const char *id,
		    GError **error);
/*
 * The one node called NAME, or one of mode 0, without merging the whole folder. If only PASSING
 * through it, it saves finding out whether the overlay has emptied a folder. NODE has no name.
 */
bool kf_folder_find(const kf_tree *tree, const char *prefix, const char *id, const char *name,
		    bool passing, kf_node *node, GError **error);
void kf_folder_clear(kf_folder *folder);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(kf_folder, kf_folder_clear)

static inline const kf_node *kf_folder_at(const kf_folder *folder, size_t index)
{
	return index < folder->nodes->len ? &g_array_index(folder->nodes, kf_node, index) : NULL;
}

/* Git's order, in which a folder's name ends in a slash. NULL comes last. */
int kf_node_compare(const kf_node *a, const kf_node *b);
kf_tree_entry kf_node_entry(const kf_node *node);
