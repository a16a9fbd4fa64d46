#pragma once

#include <kflow/plugin.h>

#include "lib/fields.h"

extern const kflow_tool predict_tool, labels_tool;
