/* What a tree's .gitattributes files say about how to diff a file. */
#pragma once

#include "workspace/tree.h"

typedef struct kf_attributes kf_attributes;

typedef struct {
	enum {
		KF_DIFF_BY_CONTENT,
		KF_DIFF_AS_TEXT,
		KF_DIFF_AS_BINARY
	} treatment;
	const char *language; /* as in "diff=cpp", or NULL */
} kf_diff_style;

kf_attributes *kf_attributes_new(const kf_tree *tree);
void kf_attributes_free(kf_attributes *attributes);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kf_attributes, kf_attributes_free)

bool kf_attributes_get(kf_attributes *attributes, const char *path, kf_diff_style *style,
		       GError **error);
