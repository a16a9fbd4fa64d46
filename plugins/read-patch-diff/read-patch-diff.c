#include <kflow/plugin.h>

static json_t *read_patch_diff(kflow_call *call, const json_t *args)
{
	const kflow_bytes *change = kflow_show_change(call);

	(void)args;
	if (!change)
		return NULL;
	return json_pack("{s:o}", "PatchDiff", kflow_text(change->data, change->size));
}

static const kflow_tool tool = {
	KFLOW_TOOL_INIT,
	.name = "read-patch-diff",
	.description = "Show the change under study: its author, its message and its diff.",
	.results = KFLOW_FIELDS(
		KFLOW_FIELD("PatchDiff", KFLOW_STRING, "The change, as `git show` prints it")),
	.run = read_patch_diff,
};

KFLOW_PLUGIN(KFLOW_NEEDS_READ, &tool);
