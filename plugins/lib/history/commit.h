/* A commit, wherever it was read. */
#pragma once

#include <glib.h>

/* Text is UTF-8. */
typedef struct {
	char *hash, *title;
	gint64 date, commit_date; /* the author's and the committer's; 0 if not known */
	char *description, *diff; /* "" if they were not read */
	char *upstream;           /* of a backport, the commit that it copies; else NULL */
	char *tree;               /* of a backport, such as "5.10"; NULL if not known */
} kf_commit;

/* Reads the first commit that `git format-patch` or cgit printed. NULL if TEXT is not that. */
kf_commit *kf_commit_of_patch(const char *text);
void kf_commit_free(kf_commit *commit);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kf_commit, kf_commit_free)
