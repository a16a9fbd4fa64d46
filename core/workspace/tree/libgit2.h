/* Starting libgit2, and turning its errors into ours. */
#pragma once

#include <git2.h>

#include "base/error.h"

#define KF_LIBGIT2_SINCE(MAJOR, MINOR) \
	(LIBGIT2_VER_MAJOR * 100 + LIBGIT2_VER_MINOR >= (MAJOR)*100 + (MINOR))

G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_commit, git_commit_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_config, git_config_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_object, git_object_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_odb, git_odb_free)

/* Call before any other use of libgit2. Only the first call does anything. */
void kf_libgit2_start(void);
/* Why the latest call of this thread failed. */
const char *kf_libgit2_error(void);
