#pragma once

#include <kflow/plugin.h>

#define TEXTS (KFLOW_STRING | KFLOW_LIST)

extern const kflow_tool predict_tool, labels_tool;
