/*
 * What tools see: a commit of the user's repository, the change under study, and edits. Nothing
 * is written to the user's tree or .git, and nothing is opened until something is asked for.
 */
#pragma once

#include <kflow/plugin.h>

#include "base/json.h"
#include "workspace/tree.h"

typedef struct kf_workspace kf_workspace;

/* The command line's --src, --rev, --patch and --worktree. */
typedef struct {
	const char *src;
	const char *rev;
	const char *patch;
	bool worktree;
	const char *head; /* the id to take for HEAD where there is no REV; may be NULL */
} kf_workspace_options;

/* Where saved workspaces are kept: content under an id that the workspace chooses. */
typedef struct {
	bool (*put)(void *data, const char *id, GBytes *content, GError **error);
	GBytes *(*get)(void *data, const char *id, GError **error);
	void *data;
} kf_blob_store;

/* Called once, when the repository is opened. SUMMARY says which commit and change were taken. */
typedef bool kf_workspace_opened(kf_workspace *workspace, const char *summary, void *data,
				 GError **error);

/* Checks that the options go together, and reads the patch. Fails with KF_ERROR_INPUT. */
kf_workspace *kf_workspace_new(const kf_workspace_options *options, GError **error);
void kf_workspace_on_open(kf_workspace *workspace, kf_workspace_opened *opened, void *data);
/* Opens the repository and applies the patch now, if that is not yet done. */
bool kf_workspace_open(kf_workspace *workspace, GError **error);
void kf_workspace_free(kf_workspace *workspace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kf_workspace, kf_workspace_free)

/*
 * Opens it at COMMIT, an id, unless the user has chosen one. With KEEP_CHANGE it also stays if it
 * has no patch. Fails if it is open at another. FETCH, or NULL, is what to advise after "git
 * fetch".
 */
bool kf_workspace_open_at(kf_workspace *workspace, const char *commit, const char *fetch,
			  bool keep_change, GError **error);
/* Makes its commit count as one that the user has chosen. */
void kf_workspace_hold(kf_workspace *workspace);
/* A new workspace of the same repository, with no patch and no commit chosen. */
kf_workspace *kf_workspace_beside(const kf_workspace *workspace);

/* A cheap copy with edits of its own. */
kf_workspace *kf_workspace_fork(kf_workspace *workspace);
/* Replaces the workspace's edits with those of FORK. */
void kf_workspace_adopt(kf_workspace *workspace, kf_workspace *fork);
/* Takes over what FORK has edited since it was equal to ORIGIN. Fails if both changed a file. */
bool kf_workspace_merge(kf_workspace *workspace, kf_workspace *origin, kf_workspace *fork,
			GError **error);

/*
 * Saves the base and the change, such that kf_workspace_restore() gives the same tree even after
 * HEAD, the patch file or the working tree have moved on. If the workspace is not open yet, it
 * saves the options and does not open it.
 */
json_t *kf_workspace_save(kf_workspace *workspace, const kf_blob_store *store, GError **error);
kf_workspace *kf_workspace_restore(const json_t *saved, const kf_blob_store *store, GError **error);

/* A hash of the patch as it was read, or "" if there is none. Never opens the workspace. */
void kf_workspace_patch_id(const kf_workspace *workspace, char id[KF_ID_SIZE]);
/* Whether the user has named a revision or a patch that is yet to be looked up. */
bool kf_workspace_has_untried_change(const kf_workspace *workspace);

/* A hash of the edits, which is "" if there are none. Never opens the workspace. */
const char *kf_workspace_edits_id(kf_workspace *workspace);
/* Stores the edits under that id. */
bool kf_workspace_save_edits(kf_workspace *workspace, const kf_blob_store *store, GError **error);
bool kf_workspace_restore_edits(kf_workspace *workspace, const char *id, const kf_blob_store *store,
				GError **error);

/*
 * Contents. Each of these opens the workspace if need be. What is const lasts until the next edit.
 */

/* The root of the working tree, or of a bare repository. Applies no patch. */
const char *kf_workspace_repository(kf_workspace *workspace, GError **error);
/* The object folders, alternates included, as a NULL-terminated list. Applies no patch. */
const char *const *kf_workspace_object_folders(kf_workspace *workspace, GError **error);
/* The text of git's file "shallow", or NULL if the history is whole. The workspace must be open. */
char *kf_workspace_shallow_commits(const kf_workspace *workspace);

/* For a cache key, see kf_tree_hash(). KFLOW_BASE fails at the boundary of a shallow clone. */
const kf_tree *kf_workspace_tree(kf_workspace *workspace, kflow_side side, GError **error);
/*
 * The commit that a side's overlay lies on: its tree is kf_tree_root(). For KFLOW_BASE that is the
 * base commit, or "" before a repository's first commit.
 */
const char *kf_workspace_commit(kf_workspace *workspace, kflow_side side, GError **error);

/* As kflow_changes(), kflow_diff() and kflow_show_change(). A NUL follows the bytes. */
json_t *kf_workspace_changes(kf_workspace *workspace, kflow_side from, kflow_side to,
			     GError **error);
GBytes *kf_workspace_diff(kf_workspace *workspace, kflow_side from, kflow_side to, const char *path,
			  GError **error);
GBytes *kf_workspace_show_change(kf_workspace *workspace, GError **error);
/* As kflow_patches() and kflow_other_mails(). The second needs no repository. */
json_t *kf_workspace_patches(kf_workspace *workspace, GError **error);
GBytes *kf_workspace_other_mails(const kf_workspace *workspace);

/* As kflow_write() and kflow_remove(). Writing a file follows links, as reading does. */
bool kf_workspace_write(kf_workspace *workspace, const char *path, uint32_t mode, const void *data,
			size_t size, GError **error);
bool kf_workspace_remove(kf_workspace *workspace, const char *path, GError **error);
