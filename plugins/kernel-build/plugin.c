#include "build.h"
#include "configure.h"

KFLOW_PLUGIN(KFLOW_NEEDS_READ | KFLOW_NEEDS_SANDBOX | KFLOW_NEEDS_CACHE | KFLOW_NEEDS_SHARED,
	     &configure_tool, &build_tool, &repro_tool);
