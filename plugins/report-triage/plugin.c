#include "triage.h"

KFLOW_PLUGIN(KF_SEARCH_NEEDS, &claims_tool, &evidence_tool);
