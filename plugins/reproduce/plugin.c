#include "lib/search/search.h"
#include "reproduce.h"

KFLOW_PLUGIN(KF_SEARCH_NEEDS | KFLOW_NEEDS_DATA | KFLOW_NEEDS_SANDBOX, &survey_tool, &try_tool,
	     &accept_tool, &judge_tool, &bundle_tool);
