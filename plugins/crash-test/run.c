#include "crash-test.h"
#include "lib/attempt/attempt.h"

static json_t *run(kflow_call *call, const json_t *args)
{
	json_t *attempt = kf_attempt_run(call, args, json_object_get(args, "Setup"));

	return attempt ? json_pack("{s:o}", "Attempt", attempt) : NULL;
}

const kflow_tool run_tool = {
	KFLOW_TOOL_INIT,
	.name = "repro-run",
	.description = "Run a reproducer in a fresh VM, and symbolise any crash.",
	.arguments = KFLOW_FIELDS(KF_ATTEMPT_ARGUMENTS),
	.results = KFLOW_FIELDS(
		KFLOW_FIELD("Attempt", KFLOW_OBJECT, "What happened, for repro-tally")),
	.run = run,
	.flags = KFLOW_TOOL_READ_ONLY,
};
