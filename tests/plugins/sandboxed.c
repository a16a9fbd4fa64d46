/* Hands its arguments to the sandbox service as they are. NAME and NEEDS may be defined above. */
#include <kflow/plugin.h>

#ifndef NAME
#define NAME "sandboxed"
#define NEEDS (KFLOW_NEEDS_SANDBOX | KFLOW_NEEDS_EDIT)
#endif

static json_t *run(kflow_call *call, const json_t *args)
{
	json_t *reply = kflow_sandbox_run(call, json_object_get(args, "Request"));

	return reply ? json_pack("{s:o}", "Reply", reply) : NULL;
}

static const kflow_tool tool = {
	KFLOW_TOOL_INIT,
	.name = NAME,
	.description = "Run a command in a sandbox.",
	.arguments = KFLOW_FIELDS(KFLOW_FIELD("Request", KFLOW_OBJECT, "For kflow_sandbox_run()")),
	.results = KFLOW_FIELDS(KFLOW_FIELD("Reply", KFLOW_OBJECT, "From it")),
	.run = run,
};

KFLOW_PLUGIN(NEEDS, &tool);
