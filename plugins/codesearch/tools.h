#pragma once

#include <glib.h>
#include <kflow/plugin.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

extern const kflow_tool file_index_tool, source_tool, comment_tool, references_tool, frames_tool;
