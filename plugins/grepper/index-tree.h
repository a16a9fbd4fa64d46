#pragma once

#include <kflow/plugin.h>

extern const kflow_tool index_tree;
