#include "evaluate.h"

KFLOW_PLUGIN(KFLOW_NEEDS_INPUTS | KFLOW_NEEDS_DATA | KFLOW_NEEDS_SHARED | KFLOW_NEEDS_NETWORK,
	     &plan_tool, &case_tool, &score_tool, &ranking_tool, &report_tool);
