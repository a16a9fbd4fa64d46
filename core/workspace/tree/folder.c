#include "workspace/tree/folder.h"

#include <git2.h>
#include <string.h>
#include <sys/stat.h>

#define RAW_ID_SIZE 20

/* Old trees hold modes such as 100664, which git also reads as one of its five. */
static uint32_t canonical_mode(uint32_t mode)
{
	if (S_ISREG(mode))
		return mode & S_IXUSR ? KFLOW_MODE_EXECUTABLE : KFLOW_MODE_FILE;
	if (S_ISLNK(mode))
		return KFLOW_MODE_LINK;
	return S_ISDIR(mode) ? KFLOW_MODE_FOLDER : KFLOW_MODE_SUBMODULE;
}

/* An entry of a git tree is "MODE NAME\0" and a raw id. Returns its end, or NULL if damaged. */
static const char *parse_entry(const char *at, const char *end, kf_node *node)
{
	uint32_t mode = 0;

	for (; *at >= '0' && *at <= '7'; at++)
		mode = mode << 3 | (*at - '0');
	if (*at != ' ')
		return NULL;
	*node = (kf_node){ .name = at + 1, .length = strlen(at + 1), .mode = canonical_mode(mode) };

	const char *raw_id = node->name + node->length + 1;
	return end - raw_id < RAW_ID_SIZE ? NULL : raw_id + RAW_ID_SIZE;
}

static void add_parsed(kf_folder *folder, kf_node *node)
{
	git_oid id;

	git_oid_fromraw(&id, (const unsigned char *)node->name + node->length + 1);
	git_oid_fmt(node->id, &id);
	g_array_append_vals(folder->nodes, node, 1);
}

/* Takes the entry named ONLY, or all if that is NULL. */
static bool read_git_tree(kf_folder *folder, const kf_tree *tree, const char *id, const char *only,
			  GError **error)
{
	size_t size;

	if (!*id || g_str_equal(id, KF_EMPTY_TREE))
		return true;
	folder->object = kf_objects_read(tree->objects, id, error);
	if (!folder->object)
		return false;

	const char *at = g_bytes_get_data(folder->object, &size);
	for (const char *end = at + size; at < end;) {
		kf_node node;

		at = parse_entry(at, end, &node);
		if (!at)
			return kf_fail(error, KF_ERROR_INPUT,
				       "the git tree %s is damaged; check it with `git fsck`", id);
		/* Git would not check out a name such as ".." either. */
		if (only ? g_str_equal(node.name, only) : kf_name_is_valid(node.name, node.length))
			add_parsed(folder, &node);
		if (only && folder->nodes->len)
			break;
	}
	return true;
}

/* A folder is gone once the overlay has removed all its files. FIRST is the first that it names. */
static bool drop_if_empty(const kf_tree *tree, size_t first, size_t end, kf_node *node,
			  GError **error)
{
	const char *path = kf_overlay_at(tree, first)->path;
	g_auto(kf_folder) folder = { 0 };

	for (size_t i = first; i < end; i++)
		if (kf_overlay_at(tree, i)->entry.mode)
			return true;

	g_autofree char *prefix = g_strndup(path, node->name + node->length + 1 - path);
	if (!kf_folder_read(&folder, tree, prefix, node->id, error))
		return false;
	if (folder.nodes->len == 0)
		node->mode = 0;
	return true;
}

/* FILE, or the folder on the way to it, as seen from the folder whose prefix has DEPTH bytes. */
static kf_node node_towards(const kf_overlay_file *file, size_t depth)
{
	const char *name = file->path + depth;
	kf_node node = { .name = name, .length = strcspn(name, "/") };

	node.overlaid = name[node.length] == '/';
	node.mode = node.overlaid ? KFLOW_MODE_FOLDER : file->entry.mode;
	if (!node.overlaid)
		memcpy(node.id, file->entry.id, KF_ID_SIZE);
	return node;
}

/* Merges in the overlay's files from AT to END. */
static bool lay_over(kf_folder *folder, const kf_tree *tree, size_t depth, size_t at, size_t end,
		     GError **error)
{
	g_auto(kf_folder) below = { .nodes = folder->nodes };
	size_t taken = 0;

	folder->nodes = g_array_sized_new(FALSE, FALSE, sizeof(kf_node), below.nodes->len + 1);
	while (at < end) {
		const kf_overlay_file *file = kf_overlay_at(tree, at);
		kf_node node = node_towards(file, depth);
		size_t first = at++;

		for (; kf_node_compare(kf_folder_at(&below, taken), &node) < 0; taken++)
			g_array_append_vals(folder->nodes, kf_folder_at(&below, taken), 1);
		if (kf_node_compare(kf_folder_at(&below, taken), &node) == 0) {
			if (node.overlaid)
				memcpy(node.id, kf_folder_at(&below, taken)->id, KF_ID_SIZE);
			taken++;
		}
		if (node.overlaid) {
			at = kf_overlay_skip(tree, file->path, depth + node.length + 1);
			if (!drop_if_empty(tree, first, at, &node, error))
				return false;
		}
		if (node.mode)
			g_array_append_val(folder->nodes, node);
	}
	g_array_append_vals(folder->nodes, kf_folder_at(&below, taken), below.nodes->len - taken);
	return true;
}

bool kf_folder_read(kf_folder *folder, const kf_tree *tree, const char *prefix, const char *id,
		    GError **error)
{
	size_t depth = strlen(prefix);

	folder->nodes = g_array_new(FALSE, FALSE, sizeof(kf_node));
	if (depth > KF_LONGEST_PATH)
		return kf_fail(error, KF_ERROR_INPUT, "the tree has a path of more than %d bytes",
			       KF_LONGEST_PATH);
	if (!read_git_tree(folder, tree, id, NULL, error))
		return false;

	size_t first = kf_overlay_seek(tree, prefix);
	size_t end = kf_overlay_skip(tree, prefix, depth);
	return first == end || lay_over(folder, tree, depth, first, end, error);
}

bool kf_folder_find(const kf_tree *tree, const char *prefix, const char *id, const char *name,
		    bool passing, kf_node *node, GError **error)
{
	g_auto(kf_folder) below = { .nodes = g_array_new(FALSE, FALSE, sizeof(kf_node)) };
	g_autofree char *path = g_strconcat(prefix, name, NULL);
	g_autofree char *inside = g_strconcat(path, "/", NULL);
	const kf_overlay_file *file = kf_overlay_at(tree, kf_overlay_seek(tree, path));
	size_t first = kf_overlay_seek(tree, inside);
	size_t end = kf_overlay_skip(tree, inside, strlen(inside));

	*node = (kf_node){ 0 };
	if (file && g_str_equal(file->path, path))
		*node = node_towards(file, strlen(prefix));
	else if (!read_git_tree(&below, tree, id, name, error))
		return false;
	else if (below.nodes->len)
		*node = *kf_folder_at(&below, 0);
	node->name = NULL;
	if (first == end || kf_mode_is_leaf(node->mode))
		return true;

	node->name = kf_overlay_at(tree, first)->path + strlen(prefix);
	node->length = strlen(name);
	node->mode = KFLOW_MODE_FOLDER;
	node->overlaid = true;
	return passing || drop_if_empty(tree, first, end, node, error);
}

void kf_folder_clear(kf_folder *folder)
{
	g_clear_pointer(&folder->object, g_bytes_unref);
	g_clear_pointer(&folder->nodes, g_array_unref);
}

static int byte_at(const kf_node *node, size_t index)
{
	if (index < node->length)
		return (unsigned char)node->name[index];
	return node->mode == KFLOW_MODE_FOLDER ? '/' : 0;
}

int kf_node_compare(const kf_node *a, const kf_node *b)
{
	if (!a || !b)
		return !a - !b;

	size_t common = MIN(a->length, b->length);
	int order = memcmp(a->name, b->name, common);
	return order ? order : byte_at(a, common) - byte_at(b, common);
}

kf_tree_entry kf_node_entry(const kf_node *node)
{
	kf_tree_entry entry = { .mode = node ? node->mode : 0 };

	if (entry.mode && !node->overlaid)
		memcpy(entry.id, node->id, KF_ID_SIZE);
	return entry;
}
