/* Making, forking and editing a workspace. */
#include <string.h>

#include "base/util.h"
#include "workspace/source.h"

static bool check_options(const kf_workspace_options *options, GError **error)
{
	if (options->worktree && options->patch)
		return kf_fail(error, KF_ERROR_INPUT,
			       "--patch and --worktree each name the change; give one of them");
	if (options->worktree && options->rev && !g_str_equal(options->rev, "HEAD"))
		return kf_fail(error, KF_ERROR_INPUT,
			       "--worktree takes the uncommitted changes on HEAD; leave out --rev");
	if (options->patch && options->rev && strstr(options->rev, ".."))
		return kf_fail(error, KF_ERROR_INPUT,
			       "with --patch, --rev is the one commit to apply it to, not a range");
	if (options->rev && !*options->rev)
		return kf_fail(error, KF_ERROR_INPUT,
			       "--rev is empty; give a commit or a range A..B");
	if (options->src && !g_file_test(options->src, G_FILE_TEST_IS_DIR))
		return kf_fail(error, KF_ERROR_INPUT,
			       "there is no folder '%s'; --src names the git repository to work on",
			       options->src);
	return true;
}

kf_workspace *kf_workspace_for(const kf_workspace_options *options)
{
	kf_workspace *workspace = g_new0(kf_workspace, 1);

	workspace->source = kf_source_new(options);
	return workspace;
}

kf_workspace *kf_workspace_new(const kf_workspace_options *options, GError **error)
{
	if (!check_options(options, error))
		return NULL;

	g_autoptr(kf_workspace) workspace = kf_workspace_for(options);
	if (options->patch) {
		workspace->source->series = kf_series_read(options->patch, error);
		if (!workspace->source->series)
			return NULL;
	}
	return g_steal_pointer(&workspace);
}

void kf_workspace_on_open(kf_workspace *workspace, kf_workspace_opened *opened, void *data)
{
	workspace->source->listener = opened ? workspace : NULL;
	workspace->source->opened = opened;
	workspace->source->opened_data = data;
}

bool kf_workspace_open(kf_workspace *workspace, GError **error)
{
	return kf_source_open(workspace->source, error);
}

bool kf_workspace_has_untried_change(const kf_workspace *workspace)
{
	const kf_source *source = workspace->source;

	return !source->start && (source->rev_was_named || source->kind != KF_SOURCE_COMMIT);
}

void kf_workspace_free(kf_workspace *workspace)
{
	if (!workspace)
		return;
	if (workspace->source->listener == workspace)
		workspace->source->listener = NULL;
	kf_tree_free(workspace->edited);
	kf_source_unref(workspace->source);
	g_free(workspace);
}

void kf_workspace_set_edits(kf_workspace *workspace, kf_tree *edited)
{
	kf_tree_free(workspace->edited);
	workspace->edited = edited;
	*workspace->edits_id = '\0';
}

kf_workspace *kf_workspace_fork(kf_workspace *workspace)
{
	kf_workspace *fork = g_new0(kf_workspace, 1);

	fork->source = g_rc_box_acquire(workspace->source);
	kf_workspace_adopt(fork, workspace);
	return fork;
}

void kf_workspace_adopt(kf_workspace *workspace, kf_workspace *fork)
{
	kf_workspace_set_edits(workspace, fork->edited ? kf_tree_copy(fork->edited) : NULL);
	memmove(workspace->edits_id, fork->edits_id, KF_ID_SIZE);
}

const char *kf_workspace_repository(kf_workspace *workspace, GError **error)
{
	return kf_source_open_repo(workspace->source, error) ? workspace->source->repo->path : NULL;
}

const char *const *kf_workspace_object_folders(kf_workspace *workspace, GError **error)
{
	if (!kf_source_open_repo(workspace->source, error))
		return NULL;
	return (const char *const *)workspace->source->repo->object_folders;
}

char *kf_workspace_shallow_commits(const kf_workspace *workspace)
{
	const char *folder = git_repository_commondir(workspace->source->repo->git);
	g_autofree char *path = g_build_filename(folder, "shallow", NULL);
	char *text = NULL;

	g_file_get_contents(path, &text, NULL, NULL);
	return text;
}

static bool fail_without_base(const kf_source *source, GError **error)
{
	if (git_repository_is_shallow(source->repo->git) != 1)
		return kf_fail(error, KF_ERROR_INPUT,
			       "the base commit %s is missing from %s; check it with `git fsck`",
			       source->base_commit, source->repo->path);
	return kf_fail(
		error, KF_ERROR_INPUT,
		"this shallow clone lacks the parent of %.12s, so what that commit changes is "
		"unknown; run `git fetch --deepen=1`, or name a change with --patch or --worktree",
		source->commit);
}

const kf_tree *kf_workspace_tree(kf_workspace *workspace, kflow_side side, GError **error)
{
	const kf_source *source = workspace->source;

	if (!kf_workspace_open(workspace, error))
		return NULL;
	if (side != KFLOW_BASE)
		return side == KFLOW_CURRENT && workspace->edited ? workspace->edited
								  : source->start;
	if (!source->base)
		fail_without_base(source, error);
	return source->base;
}

const char *kf_workspace_commit(kf_workspace *workspace, kflow_side side, GError **error)
{
	if (!kf_workspace_tree(workspace, side, error))
		return NULL;
	return side == KFLOW_BASE ? workspace->source->base_commit : workspace->source->commit;
}

static kf_tree *tree_to_edit(kf_workspace *workspace, GError **error)
{
	if (!kf_workspace_open(workspace, error))
		return NULL;
	if (!workspace->edited)
		workspace->edited = kf_tree_copy(workspace->source->start);
	*workspace->edits_id = '\0';
	return workspace->edited;
}

/* Follows the links on the way to PATH, but not one at its end. */
static char *resolve_folder(const kf_tree *tree, const char *path, GError **error)
{
	g_autofree char *folder = g_path_get_dirname(path);
	g_autofree char *name = g_path_get_basename(path);
	g_autofree char *real = kf_tree_resolve_for_writing(tree, folder, error);

	return real ? g_build_filename(real, name, NULL) : NULL;
}

bool kf_workspace_write(kf_workspace *workspace, const char *path, uint32_t mode, const void *data,
			size_t size, GError **error)
{
	kf_tree *tree = tree_to_edit(workspace, error);

	if (!tree)
		return false;
	if (g_str_has_suffix(path, "/"))
		return kf_fail(error, KF_ERROR_MISTAKE, "'%s' names a folder, not a file", path);

	g_autofree char *real = mode == KFLOW_MODE_LINK
					? resolve_folder(tree, path, error)
					: kf_tree_resolve_for_writing(tree, path, error);
	return real && kf_tree_write(tree, real, mode, data, size, error);
}

bool kf_workspace_remove(kf_workspace *workspace, const char *path, GError **error)
{
	kf_tree *tree = tree_to_edit(workspace, error);
	g_autofree char *real = tree ? resolve_folder(tree, path, error) : NULL;

	return real && kf_tree_remove(tree, real, error);
}

/* Drops the changes that TREE has too, and fails at one to a file that it has changed otherwise. */
static bool drop_shared(const kf_tree *tree, GPtrArray *changes, GError **error)
{
	for (size_t i = changes->len; i-- > 0;) {
		const kf_change *change = changes->pdata[i];
		kf_tree_entry ours;

		if (!kf_tree_stat(tree, change->path, &ours, error))
			return false;
		if (ours.mode == KFLOW_MODE_FOLDER)
			ours = (kf_tree_entry){ 0 };
		if (kf_tree_entry_equal(&ours, &change->new))
			g_ptr_array_remove_index(changes, i);
		else if (!kf_tree_entry_equal(&ours, &change->old))
			return kf_fail(error, KF_ERROR_FAILED, "both changed '%s'", change->path);
	}
	return true;
}

bool kf_workspace_merge(kf_workspace *workspace, kf_workspace *origin, kf_workspace *fork,
			GError **error)
{
	const char *origin_id = kf_workspace_edits_id(origin);

	/* Neither of these needs the repository. */
	if (g_str_equal(kf_workspace_edits_id(fork), origin_id))
		return true;
	if (g_str_equal(kf_workspace_edits_id(workspace), origin_id)) {
		kf_workspace_adopt(workspace, fork);
		return true;
	}
	if (!kf_workspace_open(workspace, error))
		return false;

	g_autoptr(kf_tree) merged = kf_tree_copy(kf_workspace_tree(workspace, KFLOW_CURRENT, NULL));
	g_autoptr(GPtrArray) changes =
		kf_tree_compare(kf_workspace_tree(origin, KFLOW_CURRENT, NULL),
				kf_workspace_tree(fork, KFLOW_CURRENT, NULL), error);
	if (!changes || !drop_shared(merged, changes, error) ||
	    !kf_tree_take(merged, changes, error)) {
		kf_fail_in(error, "cannot join the edits of parallel steps");
		return kf_fail_as(error, KF_ERROR_FAILED);
	}
	kf_workspace_set_edits(workspace, g_steal_pointer(&merged));
	return true;
}
