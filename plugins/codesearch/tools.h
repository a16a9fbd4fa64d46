#pragma once

#include <glib.h>
#include <kflow/plugin.h>

#include "lib/fields.h"

extern const kflow_tool file_index_tool, source_tool, comment_tool, references_tool, frames_tool;
