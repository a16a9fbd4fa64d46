/*
 * The source that a command sees. An export holds one whole tree. Each layer above it holds the
 * files in which its tree differs from the one below, dated later than everything below. To make,
 * a stack thus looks like one folder in which trees were checked out and built in turn: a file that
 * changed, or changed back, is newer than every object, and no other file is.
 */
#pragma once

#include "sandbox/layer/store.h"
#include "sandbox/run/progress.h"
#include "workspace/tree.h"

/* An export that is close to TREE. It is made if there is none. */
kf_layer *kf_source_export(const kf_tree *tree, kf_progress *progress, GError **error);

/* Of the layers whose fact "family" is FAMILY, the one whose tree is closest, or else NULL. */
kf_layer *kf_source_nearest(const kf_tree *tree, const char *family);

/*
 * Fills src/ of a draft that has its parent. TOUCHED, an array or NULL, names files that count as
 * changed in any case. Returns the files (char *) that were written or deleted.
 */
GPtrArray *kf_source_update(kf_layer *draft, const kf_tree *tree, const json_t *touched,
			    GError **error);
