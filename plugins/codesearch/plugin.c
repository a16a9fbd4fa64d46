#include "lib/search/search.h"
#include "tools.h"

KFLOW_PLUGIN(KF_SEARCH_NEEDS, &file_index_tool, &source_tool, &comment_tool, &references_tool,
	     &frames_tool);
