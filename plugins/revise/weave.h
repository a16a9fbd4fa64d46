/* Folds edits that lie on top of a series into the patches that they belong to. */
#pragma once

#include "lib/series/series.h"

/*
 * The new diff (GString) of each patch, which is empty if the edits undo it; NULL after an error.
 * IS_CHANGED has a flag for each patch, and those that get an edit are set.
 */
GPtrArray *fold_edits(kflow_call *call, const kf_submission *series, bool *is_changed);
