/*
 * A layer is what one sandboxed command left in /out, stacked on the layer that it ran on. It never
 * changes. A command from the tree under study wrote it, so nothing in it is trusted.
 */
#pragma once

#include "base/error.h"

typedef struct kf_layer kf_layer;

/*
 * Keeps the layer, and those below it, from being evicted until it is freed. ID may come from a
 * plugin: one that is malformed or no longer cached is a KF_ERROR_MISTAKE.
 */
kf_layer *kf_layer_open(const char *id, GError **error);
void kf_layer_free(kf_layer *layer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kf_layer, kf_layer_free)

/*
 * The host's name for the regular file that was at /out/PATH, in this layer or one below. Follows
 * no symbolic link. Anything else, and a PATH that is not plainly relative, is a KF_ERROR_MISTAKE.
 */
char *kf_layer_resolve(const kf_layer *layer, const char *path, GError **error);
