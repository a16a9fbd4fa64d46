/* What --patch names: a diff, a mail, a thread or a folder, as the patches to apply in turn. */
#pragma once

#include "base/error.h"

typedef struct kf_series kf_series;
typedef struct kf_tree kf_tree;

/* What a patch says of itself, in UTF-8. Each is "" if it does not say. */
typedef struct {
	char *author;  /* "Name <address>" */
	char *date;    /* as it was written */
	char *subject; /* without "[PATCH v2 1/3]" */
	char *message; /* what follows the subject, down to the "---" line */
	char *headers; /* of its mail, undecoded */
} kf_patch_info;

/* PATH is a file, a folder, "-" for standard input, a URL or a Message-ID. */
kf_series *kf_series_read(const char *path, GError **error);
/* The same for bytes at hand. NAME stands for them in messages. */
kf_series *kf_series_parse(const char *name, GBytes *content, GError **error);
void kf_series_free(kf_series *series);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kf_series, kf_series_free)

/* Applies every patch, or fails with KF_ERROR_INPUT and leaves TREE as it was. */
bool kf_series_apply(const kf_series *series, kf_tree *tree, GError **error);

/* At least 1. */
size_t kf_series_length(const kf_series *series);
const kf_patch_info *kf_series_info(const kf_series *series, size_t index);
/* Lines (char *) for the user: which version was taken, and what was skipped. */
const GPtrArray *kf_series_notes(const kf_series *series);
/* The hexadecimal id from a "base-commit:" line, or NULL. */
const char *kf_series_base_commit(const kf_series *series);

/* The series as a versioned value, from which kf_series_load() gives it back. */
GBytes *kf_series_save(const kf_series *series);
kf_series *kf_series_load(GBytes *saved, GError **error);
