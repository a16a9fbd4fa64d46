#pragma once

#include "lib/fields.h"

extern const kflow_tool plan_tool, config_tool, change_tool, run_tool, tally_tool, excerpt_tool;
