/* Checks where a point says it is against the series and the tree. */
#pragma once

#include "review.h"

/* Moves AT to where the last patch leaves it. Returns the most that a later patch did to it. */
kf_line_fate follow_to_the_end(const kf_submission *series, place *at);

/* Why a point about AT does not stand, or NULL. Moves AT as above, and sets its part. */
const char *find_fault(kflow_call *call, const kf_submission *series, place *at);
