#pragma once

#include <kflow/plugin.h>

extern const kflow_tool build_tool, repro_tool;
