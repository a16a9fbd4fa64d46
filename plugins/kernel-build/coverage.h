/* Whether a build has really compiled the files under study. */
#pragma once

#include "sandbox.h"

typedef struct {
	json_t *not_compiled; /* [{File, Reason}] */
	bool is_complete;     /* all code among them was compiled, and there was some */
} coverage;

/* USED is what build.sh wrote to .kflow/used for the files CHECKED. */
coverage coverage_of(const json_t *checked, const char *used, bool linked);
