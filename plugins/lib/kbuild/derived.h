/*
 * Keeps what was worked out from some of a tree's files, for as long as those stay the same. The
 * key comes from their blob ids, so it holds for any commit, patch or edit that leaves them alone.
 */
#pragma once

#include "lib/tree/files.h"

typedef struct {
	const char *name; /* of its files in the cache. It must change with the format or filter */
	kf_file_filter *wanted;
	/* Gets all wanted kf_file. Clears *KEEP if it also read others. NULL after an error. */
	GBytes *(*derive)(const GPtrArray *files, bool *keep, void *data);
} kf_recipe;

/* A cache that is damaged or cannot be written costs only time. */
GBytes *kf_derived_get(kflow_call *call, kflow_side side, const kf_recipe *recipe, void *data);
