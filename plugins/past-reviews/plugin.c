#include "tools.h"

KFLOW_PLUGIN(KFLOW_NEEDS_READ | KFLOW_NEEDS_DATA | KFLOW_NEEDS_SHARED, &predict_tool, &labels_tool);
