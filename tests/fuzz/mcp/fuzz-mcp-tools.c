/* A server's line as both a list of tools and a call's result. What is read must be safe to use. */
#include "base/schema.h"
#include "base/util.h"
#include "fuzz.h"
#include "json-mutator.h"
#include "mcp/foreign.h"
#include "mcp/message.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autoptr(GString) line = g_string_new_len((const char *)data, size);
	g_autoptr(json_t) result = kf_mcp_parse(line, NULL);
	g_autoptr(GPtrArray) tools = kf_mcp_tools_read("s", json_object_get(result, "tools"));

	kf_each(const kf_mcp_tool, tool, tools) {
		g_autoptr(json_t) zero = kf_schema_zero(tool->arguments);

		g_assert(g_regex_match_simple("^s__[A-Za-z0-9_-]{0,61}\\z", tool->name, 0, 0));
		g_assert(kf_schema_is(tool->arguments, "object"));
		g_assert(kf_schema_accepts(tool->arguments, tool->arguments));
		json_decref(kf_schema_portable(tool->arguments));
		json_decref(kf_schema_conform(tool->arguments, result, NULL));
		json_decref(kf_mcp_tool_arguments(tool, zero));
		json_decref(kf_mcp_tool_results(tool, result, NULL));
	}
	return 0;
}
