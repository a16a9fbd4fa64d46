/* Finding where a path leads, without ever leaving the tree. */
#pragma once

#include "workspace/tree/folder.h"

typedef enum {
	KF_PATH_LITERAL = 0,
	KF_PATH_FOLLOW = 1 << 0,     /* take links and ".." */
	KF_PATH_MUST_EXIST = 1 << 1, /* else a missing path gives a node of mode 0 */
	KF_PATH_WRITABLE = 1 << 2,   /* all on the way is a folder, or missing */
} kf_path_rules;

/* Returns the path in its plain form, "" for the root. NODE has no name. */
char *kf_path_find(const kf_tree *tree, const char *path, kf_path_rules rules, kf_node *node,
		   GError **error);
