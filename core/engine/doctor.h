/* What works on this machine. */
#pragma once

#include "engine/config.h"

/*
 * Returns [{"Name", "Works", "Detail", "Essential"?}]. Where something does not work, "Detail" says
 * how to mend it, and no flow runs without what is essential. ASK sends each model a few tokens.
 */
json_t *kf_doctor_examine(const kf_config *config, bool ask);
