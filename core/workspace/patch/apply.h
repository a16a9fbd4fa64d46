/* Applying one patch to a tree. */
#pragma once

#include "workspace/patch/patch.h"
#include "workspace/tree.h"

/* What a whole series may cost, in lines compared and bytes written. */
typedef struct {
	gint64 lines, bytes;
} kf_apply_budget;

#define KF_APPLY_BUDGET                                      \
	{                                                    \
		.lines = 400000000, .bytes = (gint64)2 << 30 \
	}

/* A failure leaves TREE half changed, so callers hand in a copy. */
bool kf_patch_apply(const kf_patch *patch, bool undo, kf_tree *tree, kf_apply_budget *budget,
		    GError **error);
