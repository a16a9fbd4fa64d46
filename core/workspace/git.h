/*
 * Asks git itself what libgit2 cannot tell: the state of the index, and history in a shallow clone.
 * Git is kept from writing, and from running any program that a config names.
 */
#pragma once

#include "base/error.h"

typedef struct {
	char *folder;
	GStrv env;
	int settings;
} kf_git;

void kf_git_init(kf_git *git, const char *folder);
void kf_git_clear(kf_git *git);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(kf_git, kf_git_clear)

/* Needed before a command that reads the working tree's files. */
bool kf_git_disable_filters(kf_git *git, GError **error);

/* Runs git with the arguments up to NULL, and returns its output with a NUL after it. */
GBytes *kf_git_run(const kf_git *git, GError **error, ...) G_GNUC_NULL_TERMINATED;
