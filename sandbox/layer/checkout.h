/* Writes files of a tree to the disk. */
#pragma once

#include "sandbox/layer/manifest.h"

typedef struct {
	const kf_tree *tree;
	const kf_manifest *manifest;
	const json_t *delta; /* of TREE; may be NULL */
	gint64 stamp;        /* the files' time, in nanoseconds */
	void (*progress)(void *data, size_t done, size_t count); /* may be NULL */
	void *data;
} kf_checkout;

/*
 * Gives each of PATHS (char *, each folder before its content) its state in FOLDER. An absent one
 * becomes a whiteout. However the tree is crafted, nothing outside FOLDER is touched.
 */
bool kf_checkout_write(const kf_checkout *checkout, const GPtrArray *paths, const char *folder,
		       GError **error);
