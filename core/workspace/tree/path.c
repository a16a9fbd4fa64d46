#include "workspace/tree/path.h"

#include <string.h>

#include "base/text.h"

#define MOST_LINKS 40

typedef struct {
	const kf_tree *tree;
	const char *asked;
	kf_path_rules rules;
	GString *prefix; /* the way so far, with a slash after each name */
	GArray *nodes;   /* the root, and one for each of those names */
	GString *rest;   /* the way ahead */
	int links;
} path_search;

static void path_search_clear(path_search *search)
{
	g_string_free(search->prefix, TRUE);
	g_string_free(search->rest, TRUE);
	g_array_unref(search->nodes);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(path_search, path_search_clear)

static const kf_node *here(const path_search *search)
{
	return &g_array_index(search->nodes, kf_node, search->nodes->len - 1);
}

static bool refuse(const path_search *search, const char *reason, GError **error)
{
	return kf_fail(error, KF_ERROR_MISTAKE, "'%s' %s", search->asked, reason);
}

static bool leads_out(const path_search *search, GError **error)
{
	return refuse(search,
		      search->links ? "leads out of the workspace through a symbolic link"
				    : "leads out of the workspace",
		      error);
}

static bool go_up(path_search *search, GError **error)
{
	if (search->nodes->len == 1)
		return leads_out(search, error);
	if (!(search->rules & KF_PATH_FOLLOW))
		return refuse(search, "has '..' in it; give the plain path", error);

	const char *slash = memrchr(search->prefix->str, '/', search->prefix->len - 1);
	g_string_truncate(search->prefix, slash ? slash + 1 - search->prefix->str : 0);
	g_array_set_size(search->nodes, search->nodes->len - 1);
	return true;
}

static bool follow_link(path_search *search, const kf_node *link, GError **error)
{
	if (++search->links > MOST_LINKS)
		return refuse(search, "runs into a loop of symbolic links", error);

	g_autoptr(GBytes) content = kf_objects_read(search->tree->objects, link->id, error);
	if (!content)
		return false;

	const char *target = g_bytes_get_data(content, NULL);
	if (!target || !*target || g_bytes_get_size(content) > KF_LONGEST_PATH)
		return refuse(search, "runs into a broken symbolic link", error);
	if (*target == '/')
		return leads_out(search, error);
	g_string_prepend(g_string_prepend_c(search->rest, '/'), target);
	return true;
}

static bool fail_missing(const path_search *search, const kf_folder *folder, const char *name,
			 GError **error)
{
	g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
	const kf_node *node;

	for (size_t i = 0; (node = kf_folder_at(folder, i)); i++)
		g_ptr_array_add(names, g_strndup(node->name, node->length));

	g_autofree char *hint = kf_text_suggest(name, names);
	if (search->rest->len == 0 && search->links == 0)
		return kf_fail(error, KF_ERROR_MISTAKE, "'%s' does not exist%s", search->asked,
			       hint);
	return kf_fail(error, KF_ERROR_MISTAKE, "'%s' does not exist: there is no '%s%s'%s",
		       search->asked, search->prefix->str, name, hint);
}

static bool fail_no_folder(const path_search *search, GError **error)
{
	uint32_t mode = here(search)->mode;

	return kf_fail(error, KF_ERROR_MISTAKE,
		       "'%s' cannot be reached: '%.*s' is %s, not a folder", search->asked,
		       (int)search->prefix->len - 1, search->prefix->str,
		       mode == KFLOW_MODE_LINK        ? "a symbolic link"
		       : mode == KFLOW_MODE_SUBMODULE ? "a submodule"
						      : "a file");
}

/* Sets *found to what the current folder has under NAME, if anything. */
static bool look_up(const path_search *search, const char *name, kf_node *found, GError **error)
{
	const char *prefix = search->prefix->str, *id = here(search)->id;
	bool passing = !strchr("./", *search->rest->str);
	g_auto(kf_folder) folder = { 0 };

	if (!kf_folder_find(search->tree, prefix, id, name, passing, found, error))
		return false;
	if (found->mode || !(search->rules & KF_PATH_MUST_EXIST))
		return true;
	return kf_folder_read(&folder, search->tree, prefix, id, error) &&
	       fail_missing(search, &folder, name, error);
}

static bool take_step(path_search *search, const char *name, GError **error)
{
	uint32_t mode = here(search)->mode;
	kf_node node = { 0 };

	if (!*name || g_str_equal(name, "."))
		return true;
	if (kf_mode_is_leaf(mode) && search->rules & (KF_PATH_MUST_EXIST | KF_PATH_WRITABLE))
		return fail_no_folder(search, error);
	if (g_str_equal(name, ".."))
		return go_up(search, error);
	if (!kf_name_is_valid(name, strlen(name)))
		return refuse(search, "leads into .git, which is not part of the workspace", error);

	if (mode == KFLOW_MODE_FOLDER && !look_up(search, name, &node, error))
		return false;
	if (node.mode == KFLOW_MODE_LINK && search->rules & KF_PATH_FOLLOW)
		return follow_link(search, &node, error);
	g_array_append_val(search->nodes, node);
	g_string_append_c(g_string_append(search->prefix, name), '/');
	return search->prefix->len <= KF_LONGEST_PATH || refuse(search, "is too long", error);
}

static bool check_form(const char *path, GError **error)
{
	if (strlen(path) > KF_LONGEST_PATH)
		return kf_fail(error, KF_ERROR_MISTAKE, "a path has at most %d bytes",
			       KF_LONGEST_PATH);
	return *path != '/' ||
	       kf_fail(error, KF_ERROR_MISTAKE,
		       "'%s' is outside the workspace; give a path relative to the root of the tree",
		       path);
}

char *kf_path_find(const kf_tree *tree, const char *path, kf_path_rules rules, kf_node *node,
		   GError **error)
{
	if (!check_form(path, error))
		return NULL;

	kf_node root = { .mode = KFLOW_MODE_FOLDER, .overlaid = tree->overlay->len > 0 };
	g_auto(path_search) search = {
		.tree = tree,
		.asked = path,
		.rules = rules,
		.prefix = g_string_new(NULL),
		.nodes = g_array_new(FALSE, FALSE, sizeof(kf_node)),
		.rest = g_string_new(path),
	};

	memcpy(root.id, tree->root, KF_ID_SIZE);
	g_array_append_val(search.nodes, root);
	while (search.rest->len) {
		size_t length = strcspn(search.rest->str, "/");
		g_autofree char *name = g_strndup(search.rest->str, length);

		g_string_erase(search.rest, 0, MIN(length + 1, search.rest->len));
		if (!take_step(&search, name, error))
			return NULL;
	}
	*node = *here(&search);
	return g_strndup(search.prefix->str, MAX(search.prefix->len, 1) - 1);
}
