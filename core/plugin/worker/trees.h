/* The part of a worker that links libgit2. It is a module, loaded when a tool first reads. */
#pragma once

#include "workspace/tree.h"

#define KF_TREES_MODULE "worker-trees.so"
#define KF_TREES_SYMBOL "kf_trees"

typedef struct {
	__typeof__(kf_objects_open) *open_objects;
	__typeof__(kf_objects_set_fetcher) *set_fetcher;
	__typeof__(kf_tree_from_manifest) *from_manifest;
	__typeof__(kf_tree_free) *free;
	__typeof__(kf_tree_read) *read;
	__typeof__(kf_tree_read_id) *read_id;
	__typeof__(kf_tree_walk) *walk;
} kf_trees_module;
