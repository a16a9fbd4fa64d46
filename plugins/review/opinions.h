/* What the models said, checked and merged. */
#pragma once

#include "review.h"

/*
 * REVIEWS is [{"Model", "Points"}]. Returns the points that stand, those that most models raised
 * first. The others go to DROPPED, each with its "Reason".
 */
json_t *merge_opinions(kflow_call *call, const kf_submission *series, const json_t *reviews,
		       json_t *dropped);
