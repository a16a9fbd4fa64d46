#include "workspace/tree/path.h"

bool kf_tree_stat(const kf_tree *tree, const char *path, kf_tree_entry *entry, GError **error)
{
	kf_node node;
	g_autofree char *plain = kf_path_find(tree, path, KF_PATH_LITERAL, &node, error);

	*entry = kf_node_entry(plain ? &node : NULL);
	return plain != NULL;
}

char *kf_tree_resolve(const kf_tree *tree, const char *path, kf_tree_entry *entry, GError **error)
{
	kf_node node;
	char *real = kf_path_find(tree, path, KF_PATH_FOLLOW | KF_PATH_MUST_EXIST, &node, error);

	*entry = kf_node_entry(real ? &node : NULL);
	return real;
}

char *kf_tree_resolve_for_writing(const kf_tree *tree, const char *path, GError **error)
{
	kf_node node;

	return kf_path_find(tree, path, KF_PATH_FOLLOW | KF_PATH_WRITABLE, &node, error);
}

static bool fail_kind(const char *path, uint32_t mode, GError **error)
{
	return kf_fail(error, KF_ERROR_MISTAKE, "'%s' is %s", path,
		       mode == KFLOW_MODE_SUBMODULE ? "a submodule, whose files the workspace lacks"
		       : mode == KFLOW_MODE_FOLDER  ? "a folder, not a file"
						    : "a file, not a folder");
}

GBytes *kf_tree_read(const kf_tree *tree, const char *path, GError **error)
{
	kf_tree_entry entry;
	g_autofree char *real = kf_tree_resolve(tree, path, &entry, error);

	if (!real)
		return NULL;
	if (entry.mode == KFLOW_MODE_FOLDER || entry.mode == KFLOW_MODE_SUBMODULE) {
		fail_kind(path, entry.mode, error);
		return NULL;
	}
	return kf_tree_read_id(tree, entry.id, error);
}

GBytes *kf_tree_read_id(const kf_tree *tree, const char *id, GError **error)
{
	return kf_objects_read(tree->objects, id, error);
}

GBytes *kf_tree_read_for_diff(const kf_tree *tree, const kf_tree_entry *entry, GError **error)
{
	if (!entry->mode)
		return g_bytes_new_static("", 0);
	if (entry->mode != KFLOW_MODE_SUBMODULE)
		return kf_tree_read_id(tree, entry->id, error);

	char *line = g_strdup_printf(KF_SUBMODULE_PREFIX "%s\n", entry->id);
	return g_bytes_new_take(line, strlen(line));
}

typedef struct {
	const kf_tree *tree;
	GString *path;
	kflow_visitor *visit;
	void *data;
	bool stopped;
} tree_walk;

static bool walk_folder(tree_walk *walk, const char *id, GError **error)
{
	g_auto(kf_folder) folder = { 0 };
	const kf_node *node;

	if (walk->path->len)
		g_string_append_c(walk->path, '/');
	if (!kf_folder_read(&folder, walk->tree, walk->path->str, id, error))
		return false;

	size_t depth = walk->path->len;
	for (size_t i = 0; !walk->stopped && (node = kf_folder_at(&folder, i)); i++) {
		g_string_append_len(g_string_truncate(walk->path, depth), node->name, node->length);

		kflow_entry entry = {
			.path = walk->path->str,
			.id = node->overlaid ? "" : node->id,
			.mode = node->mode,
		};
		kflow_walk_step step = walk->visit(&entry, walk->data);

		walk->stopped = step == KFLOW_WALK_STOP;
		if (step == KFLOW_WALK_ON && node->mode == KFLOW_MODE_FOLDER &&
		    !walk_folder(walk, node->id, error))
			return false;
	}
	return true;
}

bool kf_tree_walk(const kf_tree *tree, const char *path, kflow_visitor *visit, void *data,
		  GError **error)
{
	kf_node node;
	g_autofree char *real =
		kf_path_find(tree, path, KF_PATH_FOLLOW | KF_PATH_MUST_EXIST, &node, error);

	if (!real)
		return false;
	if (node.mode != KFLOW_MODE_FOLDER)
		return fail_kind(path, node.mode, error);

	g_autoptr(GString) way = g_string_new(real);
	tree_walk walk = { .tree = tree, .path = way, .visit = visit, .data = data };
	return walk_folder(&walk, node.id, error);
}
