/* The base and the change, which all forks of a workspace share. */
#pragma once

#include "base/task.h"
#include "workspace/patch/series.h"
#include "workspace/repo.h"
#include "workspace/workspace.h"

/* The most files that a change may touch. A whole Linux release touches about 15,000. */
#define KF_MOST_CHANGED_FILES 25000

typedef enum {
	KF_SOURCE_COMMIT,
	KF_SOURCE_RANGE,
	KF_SOURCE_PATCH,
	KF_SOURCE_WORKTREE,
} kf_source_kind;

typedef struct {
	/* What the user asked for. */
	kf_source_kind kind;
	char *folder, *rev, *patch;
	bool folder_was_named, rev_was_named;
	kf_series *series;

	/* What that came to. It is all set at once, and then never looked up again. */
	char commit[KF_ID_SIZE];      /* under start's overlay */
	char base_commit[KF_ID_SIZE]; /* "" if the commit has no parent */
	kf_tree *start;
	char *summary;

	kf_objects *objects;
	kf_repo *repo;
	kf_tree *base; /* NULL if the base commit lies beyond a shallow clone's boundary */

	bool is_open, is_busy;
	kf_waiters waiters;
	kf_workspace *listener;
	kf_workspace_opened *opened;
	void *opened_data;
} kf_source;

struct kf_workspace {
	kf_source *source;
	kf_tree *edited;           /* NULL while there are no edits */
	char edits_id[KF_ID_SIZE]; /* "" until it is asked for */
};

/* A workspace for OPTIONS, which are taken as they are. The patch is not read. */
kf_workspace *kf_workspace_for(const kf_workspace_options *options);
/* Takes over EDITED, which may be NULL. */
void kf_workspace_set_edits(kf_workspace *workspace, kf_tree *edited);

kf_source *kf_source_new(const kf_workspace_options *options);
void kf_source_unref(kf_source *source);

bool kf_source_open_repo(kf_source *source, GError **error);
bool kf_source_open(kf_source *source, GError **error);

/* Sets commit, base_commit, start and summary from what the user asked for. */
bool kf_source_choose(kf_source *source, GError **error);
kf_tree *kf_source_tree_of(const kf_source *source, const git_commit *commit);

/* Lays the working tree's changes over TREE, which is HEAD's. Adds a line to NOTES for each gap. */
bool kf_worktree_read(const kf_repo *repo, kf_tree *tree, GString *notes, GError **error);

/* The ids of a change that is made of commits: oldest first, as a series is read. */
GStrv kf_source_list_commits(const kf_source *source, GError **error);
/* Appends what `git diff` prints. */
bool kf_source_print_diff(const kf_source *source, const kf_tree *from, const kf_tree *to,
			  GString *out, GError **error);
/* Appends what `git show` prints above the diff, for each commit or patch of the change. */
bool kf_source_print_log(const kf_source *source, GString *out, GError **error);
