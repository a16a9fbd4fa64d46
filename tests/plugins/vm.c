/* Hands requests to the services "vm" and "sandbox" as they are. */
#include <kflow/plugin.h>

static json_t *wrap(json_t *reply)
{
	return reply ? json_pack("{s:o}", "Reply", reply) : NULL;
}

static json_t *run_vm(kflow_call *call, const json_t *args)
{
	return wrap(kflow_vm_run(call, json_object_get(args, "Request")));
}

static json_t *run_sandbox(kflow_call *call, const json_t *args)
{
	return wrap(kflow_sandbox_run(call, json_object_get(args, "Request")));
}

#define PASSING_ON(NAME, RUN)                                                                     \
	{                                                                                         \
		KFLOW_TOOL_INIT,                                                                  \
			.name = (NAME), .description = "Passes a request on.",                    \
			.arguments = KFLOW_FIELDS(                                                \
				KFLOW_FIELD("Request", KFLOW_OBJECT, "For the service"),          \
				KFLOW_FIELD("Grants", KFLOW_PATH | KFLOW_LIST | KFLOW_OPTIONAL,   \
					    "The user's inputs")),                                \
			.results = KFLOW_FIELDS(KFLOW_FIELD("Reply", KFLOW_OBJECT, "Its reply")), \
			.run = (RUN), .flags = KFLOW_TOOL_READ_ONLY,                              \
	}

static const kflow_tool vm = PASSING_ON("vm", run_vm);
static const kflow_tool sandbox = PASSING_ON("vm-sandbox", run_sandbox);

KFLOW_PLUGIN(KFLOW_NEEDS_SANDBOX | KFLOW_NEEDS_READ, &vm, &sandbox);
