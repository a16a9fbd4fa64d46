#include "sandbox.h"

#include <signal.h>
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

const char *path_in(const json_t *reply, const char *name)
{
	return kflow_string(json_object_get(reply, "Paths"), name, "");
}

kf_diagnostics diagnostics_in(const json_t *reply)
{
	kf_diagnostics found =
		kf_diagnostics_read(kflow_string(reply, "Output", ""), !succeeded(reply));

	if (succeeded(reply))
		found.errors[0] = '\0';
	return found;
}

bool attach_log(kflow_call *call, const char *name, const json_t *reply)
{
	const char *log = kflow_string(reply, "Output", "");

	return kflow_attach(call, name, log, strlen(log));
}

json_t *run_command(kflow_call *call, const json_t *request)
{
	g_autoptr(json_t) reply = kflow_sandbox_run(call, request);
	const char *output = succeeded(reply) ? "" : kflow_string(reply, "Output", "");

	if (strstr(output, "Killed signal terminated program") || strstr(output, "] Killed\n") ||
	    strstr(output, "] Error 137\n") || kflow_int(reply, "Status", 0) == 128 + SIGKILL)
		return kflow_fail(call, "the build was killed, most likely for lack of memory; "
					"lower sandbox.jobs in config.yaml");
	return g_steal_pointer(&reply);
}
