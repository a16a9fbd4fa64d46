/* A commit that a flow chooses, where the user has left that open. */
#include "base/util.h"
#include "workspace/source.h"

kf_workspace *kf_workspace_beside(const kf_workspace *workspace)
{
	return kf_workspace_for(&(kf_workspace_options){ .src = workspace->source->folder });
}

void kf_workspace_hold(kf_workspace *workspace)
{
	workspace->source->rev_was_named = true;
}

static bool is_left_open(const kf_source *source, bool keep_change)
{
	return !source->rev_was_named && (source->kind == KF_SOURCE_PATCH ||
					  (source->kind == KF_SOURCE_COMMIT && !keep_change));
}

static bool check_is_at(const kf_source *source, const char *commit, GError **error)
{
	g_autoptr(git_commit) found = kf_repo_commit(source->repo, commit, NULL);

	return (found && g_str_equal(git_oid_tostr_s(git_commit_id(found)), source->commit)) ||
	       kf_fail(error, KF_ERROR_INPUT,
		       "the run already works on %.12s, and cannot move to %s; "
		       "start a new run, or choose with --rev",
		       source->commit, commit);
}

static bool check_is_there(const kf_source *source, const char *commit, const char *fetch,
			   GError **error)
{
	g_autoptr(git_commit) found = kf_repo_commit(source->repo, commit, NULL);
	g_autofree char *folder = g_shell_quote(source->repo->path);

	if (found)
		return true;
	if (!fetch || !*fetch)
		return kf_fail(error, KF_ERROR_INPUT,
			       "%s lacks the commit %s; `git fetch` the tree that has it",
			       source->repo->path, commit);
	return kf_fail(error, KF_ERROR_INPUT,
		       "%s lacks the commit %s. Take another with --rev, or get it:\n"
		       "  git -C %s fetch %s",
		       source->repo->path, commit, folder, fetch);
}

bool kf_workspace_open_at(kf_workspace *workspace, const char *commit, const char *fetch,
			  bool keep_change, GError **error)
{
	kf_source *source = workspace->source;

	/* A name could mean another commit by the time that the run is resumed. */
	if (!g_regex_match_simple("^[0-9a-fA-F]{7,40}(?:[~^]\\d{0,6})?\\z", commit, 0, 0))
		return kf_fail(error, KF_ERROR_INPUT,
			       "'%.100s' is not the id of a commit, which `git rev-parse` gives",
			       commit);
	if (!kf_source_open_repo(source, error))
		return false;
	if (!is_left_open(source, keep_change))
		return kf_workspace_open(workspace, error);
	if (source->start)
		return check_is_at(source, commit, error) && kf_workspace_open(workspace, error);
	if (!check_is_there(source, commit, fetch, error))
		return false;
	g_free(source->rev);
	source->rev = g_strdup(commit);
	return kf_workspace_open(workspace, error);
}
