#pragma once

#include <kflow/plugin.h>

json_t *recall_run(kflow_call *call, const json_t *args);
json_t *memory_index_run(kflow_call *call, const json_t *args);
