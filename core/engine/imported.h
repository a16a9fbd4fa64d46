/* Going on from a run that came in a file, whose author must not choose paths or servers here. */
#pragma once

#include "engine/run.h"

bool kf_imported_is_unchecked(const json_t *setup);

/*
 * Fails with KF_ERROR_INPUT if SETUP is an imported one, and would have FLOW with these INPUTS use
 * a path or a server that OPTIONS do not name. Otherwise marks it as checked.
 */
bool kf_imported_check(json_t *setup, const kf_flow *flow, const json_t *inputs,
		       const kf_run_options *options, GError **error);
