/*
 * The full-text index of the spans. Triggers queue each span that is written, since indexing many
 * at once costs a fraction of indexing each in its own commit.
 */
#pragma once

#include "trajectory/store.h"

#define KF_INDEX_BATCH 256

/* A span's rowid in the index is its run's number, shifted by this, plus its seq. */
#define KF_INDEX_RUN_SHIFT 32

/* Indexes all that is queued: what live and killed runs have done lately. */
bool kf_index_catch_up(kf_store *store, GError **error);
/*
 * Indexes what one run has queued. That can be left to the next search, so it fails only inside a
 * transaction, which the failure may have undone.
 */
bool kf_index_keep_up(kf_store *store, gint64 run, GError **error);
/* Drops the entries of deleted spans, which until then are only marked. */
bool kf_index_compact(kf_store *store, GError **error);
