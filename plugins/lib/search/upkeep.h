/* Decides what is indexed when, and what is thrown away. */
#pragma once

#include "lib/search/view.h"

/* So many files are read, or indexed, in about a tenth of a second. */
#define KF_FEW_FILES 500

/*
 * Does for the index what takes little time, unless another process is writing it, and may replace
 * *VIEW by a better one. Returns whether work is left for kf_upkeep_all(). It cannot fail: without
 * an index a search is only slower.
 */
bool kf_upkeep_briefly(kf_view **view);
/* Whether more is unindexed than that can make up for. */
bool kf_upkeep_is_far_behind(const kf_view *view);
/* Waits for its turn, checks all that is stored of SIDE, and indexes the *ADDED files that lack. */
kf_view *kf_upkeep_all(kflow_call *call, kflow_side side, unsigned *added);

/* The parts of both, which need the writers' lock. */

/* Puts the files at PLACES (guint32) into segments, until MOST_BYTES are written. */
bool kf_index_files(const kf_view *view, const GArray *places, guint64 most_bytes, GError **error);
/* Removes what killed writers left, and what is past the store's limits. */
void kf_trim(const kf_view *view);
