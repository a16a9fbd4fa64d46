/*
 * A git tree plus an overlay of written and removed files. The library kf_git_tree needs no
 * repository, so confined workers use it too.
 *
 * Paths are relative to the root, which is "" or ".". A path that is missing, absolute, leads out
 * of the tree (by ".." or a link), loops or names .git is a KF_ERROR_MISTAKE. A function that takes
 * a const tree may be called from several threads at once.
 */
#pragma once

#include <kflow/plugin.h>

#include "workspace/objects.h"

typedef struct kf_tree kf_tree;

typedef struct {
	uint32_t mode;       /* KFLOW_MODE_*, or 0 for nothing */
	char id[KF_ID_SIZE]; /* "" for a folder that the overlay reaches into */
} kf_tree_entry;

bool kf_tree_entry_equal(const kf_tree_entry *a, const kf_tree_entry *b);

/* ROOT is the id of a git tree, or NULL for an empty one. OBJECTS may then be NULL too. */
kf_tree *kf_tree_new(kf_objects *objects, const char *root);
/* Copies no content. */
kf_tree *kf_tree_copy(const kf_tree *tree);
/* To edit all or nothing: edit a copy, then swap. */
void kf_tree_swap(kf_tree *a, kf_tree *b);
void kf_tree_free(kf_tree *tree);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kf_tree, kf_tree_free)

kf_objects *kf_tree_objects(const kf_tree *tree);
/* The git tree under the overlay. */
const char *kf_tree_root(const kf_tree *tree);
/* 40 hex digits. Trees with the same hash hold the same files. It is kf_tree_root() if no overlay.
 */
void kf_tree_hash(const kf_tree *tree, char hash[KF_ID_SIZE]);

/*
 * Reading
 */

/* What is at PATH, following no link. Nothing there is no error, but an entry of mode 0. */
bool kf_tree_stat(const kf_tree *tree, const char *path, kf_tree_entry *entry, GError **error);
/* Follows all links, and returns the path at which ENTRY really lies. */
char *kf_tree_resolve(const kf_tree *tree, const char *path, kf_tree_entry *entry, GError **error);
/* The same for a path that need not exist yet. */
char *kf_tree_resolve_for_writing(const kf_tree *tree, const char *path, GError **error);
/* A file's content, followed by a NUL. Follows links. */
GBytes *kf_tree_read(const kf_tree *tree, const char *path, GError **error);
/* The content of a file or link of any tree that shares this one's objects. */
GBytes *kf_tree_read_id(const kf_tree *tree, const char *id, GError **error);
#define KF_SUBMODULE_PREFIX "Subproject commit "
/* What a diff compares: also nothing for an absent entry, and one line for a submodule. */
GBytes *kf_tree_read_for_diff(const kf_tree *tree, const kf_tree_entry *entry, GError **error);
/* As kflow_walk(). Entries have their real paths, also if PATH goes through a link. */
bool kf_tree_walk(const kf_tree *tree, const char *path, kflow_visitor *visit, void *data,
		  GError **error);

/*
 * Editing. Both follow no link: a link at PATH is itself replaced or removed, and one on the way to
 * PATH is a mistake. To edit what a link points to, resolve it first.
 */

/*
 * Makes the folders on the way. MODE 0 keeps a file's mode, or makes a plain file. A folder at
 * PATH, or a file on the way, is a mistake. A submodule's content is its commit's id in hex.
 */
bool kf_tree_write(kf_tree *tree, const char *path, uint32_t mode, const void *data, size_t size,
		   GError **error);
/* Removes a file, link or submodule. A folder goes with its last file. */
bool kf_tree_remove(kf_tree *tree, const char *path, GError **error);

/*
 * Comparing
 */

typedef struct {
	char *path, *old_path;  /* equal, unless it is a rename */
	kf_tree_entry old, new; /* mode 0 where the file is absent; never folders */
	int similarity;         /* of a rename, in percent; else 0 */
} kf_change;

void kf_change_free(kf_change *change);

/* The files that differ (kf_change), in git's order, with no renames. Skips equal folders. */
GPtrArray *kf_tree_compare(const kf_tree *from, const kf_tree *to, GError **error);
/* The same, but it stops as soon as it has found more than LIMIT. */
GPtrArray *kf_tree_compare_up_to(const kf_tree *from, const kf_tree *to, size_t limit,
				 GError **error);
/* Makes such CHANGES to TREE. The tree that they lead to must still exist, and share its objects.
 */
bool kf_tree_take(kf_tree *tree, const GPtrArray *changes, GError **error);

/*
 * Passing a tree to another process
 */

/* The root and the overlay's paths, modes and ids. No content. */
GBytes *kf_tree_manifest(const kf_tree *tree);
/* The overlay's content comes from the fetcher of OBJECTS, when it is read. */
kf_tree *kf_tree_from_manifest(kf_objects *objects, GBytes *manifest, GError **error);
/* The ids (const char *) of that content. They last until the next edit. */
GPtrArray *kf_tree_overlay_ids(const kf_tree *tree);
