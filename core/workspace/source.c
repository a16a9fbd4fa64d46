#include "workspace/source.h"

#include <string.h>

static kf_source_kind kind_of(const kf_workspace_options *options)
{
	if (options->worktree)
		return KF_SOURCE_WORKTREE;
	if (options->patch)
		return KF_SOURCE_PATCH;
	return options->rev && strstr(options->rev, "..") ? KF_SOURCE_RANGE : KF_SOURCE_COMMIT;
}

kf_source *kf_source_new(const kf_workspace_options *options)
{
	kf_source *source = g_rc_box_new0(kf_source);

	source->kind = kind_of(options);
	source->folder = g_canonicalize_filename(options->src ? options->src : ".", NULL);
	source->folder_was_named = options->src != NULL;
	source->rev = g_strdup(options->rev ?: options->head ?: "HEAD");
	source->rev_was_named = options->rev != NULL;
	source->patch = g_strdup(options->patch);
	source->objects = kf_objects_new();
	return source;
}

static void source_clear(void *data)
{
	kf_source *source = data;

	g_free(source->folder);
	g_free(source->rev);
	g_free(source->patch);
	g_free(source->summary);
	g_clear_pointer(&source->series, kf_series_free);
	kf_tree_free(source->start);
	kf_tree_free(source->base);
	kf_objects_unref(source->objects);
	kf_repo_free(source->repo);
}

void kf_source_unref(kf_source *source)
{
	g_rc_box_release_full(source, source_clear);
}

kf_tree *kf_source_tree_of(const kf_source *source, const git_commit *commit)
{
	return kf_tree_new(source->objects, git_oid_tostr_s(git_commit_tree_id(commit)));
}

static bool open_repo(kf_source *source, GError **error)
{
	if (source->repo)
		return true;

	g_autoptr(kf_repo) repo = kf_repo_open(source->folder, error);
	if (!repo ||
	    !kf_objects_attach(source->objects, (const char *const *)repo->object_folders, error))
		return false;
	source->repo = g_steal_pointer(&repo);
	return true;
}

static bool check_still_there(const kf_source *source, GError **error)
{
	g_autoptr(git_commit) commit = kf_repo_commit(source->repo, source->commit, NULL);

	return commit ||
	       kf_fail(error, KF_ERROR_INPUT,
		       "the run's commit %s is no longer in %s; fetch it, or start a new run",
		       source->commit, source->repo->path);
}

static void find_base(kf_source *source)
{
	git_commit *commit;
	git_oid id;

	if (!*source->base_commit) {
		source->base = kf_tree_new(source->objects, NULL);
	} else if (git_oid_fromstr(&id, source->base_commit) == 0 &&
		   git_commit_lookup(&commit, source->repo->git, &id) == 0) {
		source->base = kf_source_tree_of(source, commit);
		git_commit_free(commit);
	}
}

static bool open_all(kf_source *source, GError **error)
{
	if (source->is_open)
		return true;
	if (!open_repo(source, error))
		return false;
	/* A restored workspace has made its choice already. */
	if (source->start ? !check_still_there(source, error) : !kf_source_choose(source, error))
		return false;
	find_base(source);
	source->is_open = true;
	return !source->listener ||
	       source->opened(source->listener, source->summary, source->opened_data, error);
}

/* Opening may wait for git, and meanwhile another task may want the same. */
static bool alone(kf_source *source, bool (*step)(kf_source *, GError **), GError **error)
{
	while (source->is_busy)
		if (!kf_waiters_wait(&source->waiters, KF_NEVER, error))
			return false;

	source->is_busy = true;
	bool done = step(source, error);
	source->is_busy = false;
	kf_waiters_wake(&source->waiters);
	return done;
}

bool kf_source_open_repo(kf_source *source, GError **error)
{
	return source->repo || alone(source, open_repo, error);
}

bool kf_source_open(kf_source *source, GError **error)
{
	return source->is_open || alone(source, open_all, error);
}
