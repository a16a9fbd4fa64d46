#include <kflow/plugin.h>

static json_t *shape(kflow_call *call, const json_t *step)
{
	json_t *schema = json_object_get(step, "results");

	if (!schema)
		return kflow_fail(call, "the step declares no results");
	return json_pack("{s:O, s:O}", "arguments", schema, "results", schema);
}

static json_t *set_results(kflow_call *call, const json_t *args)
{
	kflow_end_turn(call);
	return json_deep_copy(args);
}

static const kflow_tool tool = {
	KFLOW_TOOL_INIT,
	.name = "set-results",
	.description = "Hand in your final answer. Call it once, when your work is done.",
	.run = set_results,
	.shape = shape,
};

KFLOW_PLUGIN(KFLOW_NEEDS_NOTHING, &tool);
