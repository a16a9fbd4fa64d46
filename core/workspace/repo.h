/* The user's repository, which is only ever read. What the user can mend is a KF_ERROR_INPUT. */
#pragma once

#include "workspace/objects.h"
#include "workspace/tree/libgit2.h"

typedef struct {
	git_repository *git;
	char *path; /* of the working tree's root, or of a bare repository */
	GStrv object_folders;
	int id_digits; /* 0 until an id is first abbreviated */
} kf_repo;

/* Opens the repository that FOLDER is in. */
kf_repo *kf_repo_open(const char *folder, GError **error);
void kf_repo_free(kf_repo *repo);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kf_repo, kf_repo_free)

/* The commit that a revision such as "v6.1~2" names. */
git_commit *kf_repo_commit(const kf_repo *repo, const char *revision, GError **error);

/* How many digits git prints of ID, which may be "". DATA is a kf_repo. */
int kf_repo_abbreviate(const char *id, void *data);
