/*
 * What an export holds, so that any tree can be compared with it, even one of another repository.
 *
 * A delta is a JSON object that maps each path at which a tree differs from the export to its
 * state: "MODE ID" for a file or link, KF_STATE_FOLDER or KF_STATE_ABSENT. Its keys are escaped as
 * by g_strescape(), since a path need not be UTF-8.
 */
#pragma once

#include "base/json.h"
#include "workspace/tree.h"

#define KF_STATE_ABSENT ""
#define KF_STATE_FOLDER "folder"

typedef struct kf_manifest kf_manifest;

/* A record "MODE ID PATH" and a NUL for each entry, in git's order. */
GBytes *kf_manifest_of(const kf_tree *tree, GError **error);
/* Skips what is no record. */
kf_manifest *kf_manifest_parse(GBytes *records);
void kf_manifest_free(kf_manifest *manifest);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kf_manifest, kf_manifest_free)

size_t kf_manifest_size(const kf_manifest *manifest);
json_t *kf_manifest_delta(const kf_manifest *manifest, const kf_tree *tree, GError **error);
/* The state of PATH in the export plus DELTA, which may be NULL. */
char *kf_manifest_state(const kf_manifest *manifest, const json_t *delta, const char *path);

/* The paths (char *) at which two deltas of one export differ. */
GPtrArray *kf_delta_compare(const json_t *from, const json_t *to);
/* Every path (char *, borrowed), each folder before its content. */
GPtrArray *kf_manifest_paths(const kf_manifest *manifest);
