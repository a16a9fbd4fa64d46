#include "crash-test.h"

KFLOW_PLUGIN(KFLOW_NEEDS_READ | KFLOW_NEEDS_SANDBOX, &plan_tool, &config_tool, &change_tool,
	     &run_tool, &tally_tool, &excerpt_tool);
