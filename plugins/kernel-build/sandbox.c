#include "sandbox.h"

#include <string.h>

bool has_programs(kflow_call *call, json_t *programs, const json_t *folders)
{
	g_autoptr(json_t) request =
		json_pack("{s:[s], s:s, s:s, s:b, s:o, s:O*}", "Command", "true", "Side", "none",
			  "Key", "", "CachedOnly", true, "Programs", programs, "Folders", folders);
	g_autoptr(json_t) reply = kflow_sandbox_run(call, request);

	return reply;
}

bool succeeded(const json_t *reply)
{
	return reply && kflow_int(reply, "Status", -1) == 0;
}

const char *file_in(const json_t *reply, const char *name)
{
	return kflow_string(json_object_get(reply, "Files"), name, "");
}

bool check_machine(kflow_call *call, const json_t *reply)
{
	const char *output = kflow_string(reply, "Output", "");

	if (!reply || succeeded(reply) || !json_object_get(reply, "Status"))
		return reply;
	if (strstr(output, ": No space left on device\n"))
		kflow_fail(call, "the disk is full; make room, as with `kflow gc --all`");
	else if (strstr(output, "Killed signal terminated program") ||
		 strstr(output, "] Killed\n") || strstr(output, "] Error 137\n"))
		kflow_fail(call, "the build was killed, most likely for lack of memory; lower "
				 "sandbox.jobs in config.yaml");
	else
		return true;
	return false;
}
