#include "crash-test.h"

/* The shared cache holds syzbot's images. */
KFLOW_PLUGIN(KFLOW_NEEDS_READ | KFLOW_NEEDS_SANDBOX | KFLOW_NEEDS_CACHE | KFLOW_NEEDS_SHARED,
	     &plan_tool, &config_tool, &change_tool, &run_tool, &tally_tool, &excerpt_tool);
