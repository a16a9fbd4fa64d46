#include "training.h"

KFLOW_PLUGIN(KFLOW_NEEDS_DATA | KFLOW_NEEDS_SHARED, &plan_tool, &case_tool, &write_tool);
