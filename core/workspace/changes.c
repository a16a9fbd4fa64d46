/* What differs between two sides of a workspace. */
#include <string.h>

#include "base/util.h"
#include "workspace/diff/diff.h"
#include "workspace/source.h"

static bool fail_too_large(const kf_source *source, GError **error)
{
	if (!*source->base_commit)
		return kf_fail(
			error, KF_ERROR_INPUT,
			"commit %.12s has no parent, so its change is the whole tree, which is "
			"over the limit of %d files; name a change with --patch, --worktree or --rev",
			source->commit, KF_MOST_CHANGED_FILES);
	return kf_fail(error, KF_ERROR_INPUT,
		       "the change is over the limit of %d files; choose a smaller one with --rev",
		       KF_MOST_CHANGED_FILES);
}

static bool is_within(const char *path, const char *scope)
{
	size_t length = strlen(scope);

	return !length || (strncmp(path, scope, length) == 0 && strchr("/", path[length]));
}

static GPtrArray *compare_within(const kf_tree *from, const kf_tree *to, const char *path,
				 GError **error)
{
	kf_tree_entry ignored;

	/* It need not exist, but must not lead outside. */
	if (!kf_tree_stat(to, path, &ignored, error))
		return NULL;

	g_autofree char *rooted = g_canonicalize_filename(path, "/");
	g_autoptr(GPtrArray) all = kf_tree_compare(from, to, error);
	if (!all)
		return NULL;

	GPtrArray *chosen = g_ptr_array_new_with_free_func((GDestroyNotify)kf_change_free);
	for (size_t i = 0; i < all->len; i++)
		if (is_within(((kf_change *)all->pdata[i])->path, rooted + 1))
			g_ptr_array_add(chosen, g_steal_pointer(&all->pdata[i]));
	return chosen;
}

static GPtrArray *compare(const kf_source *source, const kf_tree *from, const kf_tree *to,
			  const char *path, GError **error)
{
	g_autoptr(GPtrArray) changes =
		path ? compare_within(from, to, path, error)
		     : kf_tree_compare_up_to(from, to, KF_MOST_CHANGED_FILES, error);
	if (!changes)
		return NULL;
	if (changes->len > KF_MOST_CHANGED_FILES) {
		fail_too_large(source, error);
		return NULL;
	}
	if (!kf_diff_find_renames(source->objects, changes, error))
		return NULL;
	return g_steal_pointer(&changes);
}

static GPtrArray *find_changes(kf_workspace *workspace, kflow_side from_side, kflow_side to_side,
			       const char *path, GError **error)
{
	const kf_tree *from = kf_workspace_tree(workspace, from_side, error);
	const kf_tree *to = from ? kf_workspace_tree(workspace, to_side, error) : NULL;

	return to ? compare(workspace->source, from, to, path, error) : NULL;
}

static const char *status_of(const kf_change *change)
{
	if (change->similarity)
		return "renamed";
	if (!change->old.mode)
		return "added";
	return change->new.mode ? "modified" : "deleted";
}

json_t *kf_workspace_changes(kf_workspace *workspace, kflow_side from, kflow_side to,
			     GError **error)
{
	g_autoptr(GPtrArray) changes = find_changes(workspace, from, to, NULL, error);
	json_t *list = changes ? json_array() : NULL;

	kf_each(const kf_change, change, changes)
		json_array_append_new(list, json_pack("{s:o, s:o, s:s}", "Path",
						      kf_json_text(change->path, -1), "OldPath",
						      kf_json_text(change->old_path, -1), "Status",
						      status_of(change)));
	return list;
}

static bool print_diff(GString *out, const kf_source *source, const kf_tree *to,
		       const GPtrArray *changes, GError **error)
{
	kf_diff_options options = { .tree = to,
				    .abbreviate = kf_repo_abbreviate,
				    .data = source->repo };

	return kf_diff_print(out, changes, &options, error);
}

bool kf_source_print_diff(const kf_source *source, const kf_tree *from, const kf_tree *to,
			  GString *out, GError **error)
{
	g_autoptr(GPtrArray) changes = compare(source, from, to, NULL, error);

	return changes && print_diff(out, source, to, changes, error);
}

GBytes *kf_workspace_diff(kf_workspace *workspace, kflow_side from, kflow_side to, const char *path,
			  GError **error)
{
	g_autoptr(GPtrArray) changes = find_changes(workspace, from, to, path, error);
	g_autoptr(GString) out = g_string_new(NULL);

	if (!changes || !print_diff(out, workspace->source, kf_workspace_tree(workspace, to, NULL),
				    changes, error))
		return NULL;
	return g_string_free_to_bytes(g_steal_pointer(&out));
}

GBytes *kf_workspace_show_change(kf_workspace *workspace, GError **error)
{
	g_autoptr(GPtrArray) changes =
		find_changes(workspace, KFLOW_BASE, KFLOW_START, NULL, error);
	g_autoptr(GString) out = g_string_new(NULL);

	if (!changes || !kf_source_print_log(workspace->source, out, error))
		return NULL;
	if (out->len && changes->len)
		g_string_append_c(out, '\n');
	if (!print_diff(out, workspace->source, workspace->source->start, changes, error))
		return NULL;
	return g_string_free_to_bytes(g_steal_pointer(&out));
}
