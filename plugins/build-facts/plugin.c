#include "tools.h"

/* The sandbox's layers hold the builds. */
KFLOW_PLUGIN(KFLOW_NEEDS_READ | KFLOW_NEEDS_INPUTS | KFLOW_NEEDS_SANDBOX | KFLOW_NEEDS_CACHE |
		     KFLOW_NEEDS_SHARED,
	     &layout_tool, &config_tool);
