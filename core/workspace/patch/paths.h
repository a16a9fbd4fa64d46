/* Which of the tree's files a diff means. */
#pragma once

#include "workspace/patch/diff.h"
#include "workspace/tree.h"

/* As patch's -p: the level that makes most sense of the names that do not show their own. */
int kf_paths_guess_level(const kf_diff *diff, const kf_tree *tree);

/* Sets PATH to FILE's paths before and after, and fails if one would leave the tree. */
bool kf_paths_resolve(const kf_file_diff *file, int level, const kf_tree *tree, char *path[2],
		      GError **error);

/* Whether a file, link or submodule is at PATH. ENTRY may be NULL. */
bool kf_paths_find(const kf_tree *tree, const char *path, kf_tree_entry *entry);
