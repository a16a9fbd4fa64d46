#include "watch.h"

KFLOW_PLUGIN(KFLOW_NEEDS_DATA | KFLOW_NEEDS_SHARED | KFLOW_NEEDS_INPUTS, &adapter_tool, &find_tool,
	     &posting_tool, &record_tool, &site_tool);
