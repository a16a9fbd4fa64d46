#include "history.h"

KFLOW_PLUGIN(KFLOW_NEEDS_READ | KFLOW_NEEDS_SANDBOX, &log_tool, &show_tool, &blame_tool,
	     &fixes_tool);
