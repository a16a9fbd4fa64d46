/*
 * The commits of a repository that the user named: a kernel's, or one epoch of a public-inbox
 * archive. It may be bare or shallow. Link kf_history, and declare KFLOW_NEEDS_INPUTS.
 */
#pragma once

#include <git2.h>

#include "lib/history/commit.h"
#include "lib/mbox/span.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_blob, git_blob_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_commit, git_commit_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_repository, git_repository_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_tree, git_tree_free)

bool kf_history_is_repository(const char *folder);
/* After a failure of this or of the walk, kf_history_error() says why. */
git_repository *kf_history_open(const char *folder);
const char *kf_history_error(void);

/*
 * A landmark is a text that stands for a commit and all that the repository has below it. A walk
 * that finishes gives some to remember(), and later walks turn back at those.
 */
typedef struct {
	bool (*visit)(git_commit *commit, void *data); /* false ends the walk, as a failure */
	bool (*is_known)(const char *landmark, void *data);
	void (*remember)(const char *landmark, void *data);
	void *data;
	gint64 since; /* the walk also turns back at a commit that is older */
} kf_history_walker;

/* Visits the commits of HEAD and of any stable branch ("linux-5.10.y"), each once. */
bool kf_history_walk(git_repository *repository, const kf_history_walker *walker);

/* A file at the top of a commit's tree, or NULL. */
git_blob *kf_history_file(git_commit *commit, const char *name);
kf_span kf_history_content(const git_blob *blob);

/* Whether each commit is a mail: a file "m", or "d" for one that is being removed. */
bool kf_history_is_inbox(git_repository *repository);

/* Reads a kernel's commit. The description and the diff, which is slow, only if WHOLE. */
kf_commit *kf_history_commit(git_commit *commit, bool whole);
