#include "plugin/worker/trees.h"

KFLOW_API const kf_trees_module kf_trees = {
	.open_objects = kf_objects_open,
	.set_fetcher = kf_objects_set_fetcher,
	.from_manifest = kf_tree_from_manifest,
	.free = kf_tree_free,
	.read = kf_tree_read,
	.read_id = kf_tree_read_id,
	.walk = kf_tree_walk,
};
