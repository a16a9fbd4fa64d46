#include "index-tree.h"

#include "lib/search/search.h"

static json_t *build(kflow_call *call, G_GNUC_UNUSED const json_t *args)
{
	kf_index_totals totals;

	if (!kf_index_build(call, KFLOW_CURRENT, &totals))
		return NULL;
	return json_pack("{s:i, s:i, s:I, s:I}", "Files", totals.files, "Added", totals.added,
			 "IndexBytes", (json_int_t)totals.index_bytes, "ContentBytes",
			 (json_int_t)totals.content_bytes);
}

const kflow_tool index_tree = {
	KFLOW_TOOL_INIT,
	.name = KF_INDEX_TOOL,
	.description = "Indexes the tree for searches now, and mends any damage to the index. "
		       "Searches also have this done in the background.",
	.results = KFLOW_FIELDS(
		KFLOW_FIELD("Files", KFLOW_INT, "The files of the tree"),
		KFLOW_FIELD("Added", KFLOW_INT, "Those of them that were not indexed before"),
		KFLOW_FIELD("IndexBytes", KFLOW_INT, "The size of the index that the tree uses"),
		KFLOW_FIELD("ContentBytes", KFLOW_INT, "The size of its content cache")),
	.run = build,
	.flags = KFLOW_TOOL_READ_ONLY | KFLOW_TOOL_BACKGROUND,
	.timeout = 3600,
};
