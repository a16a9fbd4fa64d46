/* Serves any bytes as a client's lines. All that comes back must be JSON-RPC, a message a line. */
#include <string.h>
#include <sys/mman.h>

#include "base/task.h"
#include "base/util.h"
#include "fuzz.h"
#include "json-mutator.h"
#include "mcp/server.h"

static json_t *list(G_GNUC_UNUSED void *data)
{
	return json_array();
}

static json_t *call(G_GNUC_UNUSED void *data, const char *name, const json_t *args,
		    const kf_mcp_progress *progress, bool *is_unknown, GError **error)
{
	progress->report(progress->data, name);
	if (!kf_task_yield(error))
		return NULL;
	if (*name < 'm')
		return json_deep_copy(args);
	*is_unknown = *name < 't';
	kf_fail(error, KF_ERROR_MISTAKE, "%s", name);
	return NULL;
}

static void check_output(int fd)
{
	size_t size = lseek(fd, 0, SEEK_END);
	g_autofree char *text = g_malloc0(size + 1);

	g_assert(pread(fd, text, size, 0) == (ssize_t)size);
	for (char *line = text, *end; *line; line = end + 1) {
		end = strchr(line, '\n');
		g_assert(end);

		g_autoptr(json_t) message = kf_json_parse(line, end - line, NULL);
		g_assert(kf_mcp_kind_of(message) == KF_MCP_RESPONSE ||
			 kf_mcp_is_method(message, "notifications/progress"));
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	kf_autoclose int in = memfd_create("in", 0), out = memfd_create("out", 0);

	g_assert(pwrite(in, data, size, 0) == (ssize_t)size);
	g_assert(kf_mcp_serve(dup(in), dup(out), &(kf_mcp_offer){ .list = list, .call = call },
			      NULL));
	check_output(out);
	return 0;
}
