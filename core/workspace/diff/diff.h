/* Changes (kf_change) as git presents them with its default settings. */
#pragma once

#include "workspace/tree.h"

/* Joins each deleted file with the added one that it became, if any. */
bool kf_diff_find_renames(kf_objects *objects, GPtrArray *changes, GError **error);

typedef struct {
	const kf_tree *tree; /* has the content, and the .gitattributes that count */
	/* How many digits of an id to print. ID is "" for an absent file. */
	int (*abbreviate)(const char *id, void *data);
	void *data;
} kf_diff_options;

/* Appends what `git diff` prints. */
bool kf_diff_print(GString *out, const GPtrArray *changes, const kf_diff_options *options,
		   GError **error);

/* Git's test for content that is not text. */
bool kf_diff_is_binary(GBytes *content);
