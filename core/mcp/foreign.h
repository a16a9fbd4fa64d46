/* A server's tool in kflow's terms: its name, its fields, and its results. */
#pragma once

#include "base/json.h"

typedef struct {
	char *name; /* one that every provider takes */
	char *description;
	json_t *arguments, *results; /* see base/schema.h */
	bool read_only;

	/* What the server calls the tool and each of its fields. */
	char *own_name;
	json_t *argument_names, *result_names;
} kf_mcp_tool;

/* NAME with '_' for all that a provider may refuse, and cut to 64 characters with a hash. */
char *kf_mcp_tool_name(const char *name);
/* What the names of the server's tools start with. */
char *kf_mcp_prefix(const char *server);

/* A kf_mcp_tool for each of ENTRIES, from `tools/list`, that has a name of its own. */
GPtrArray *kf_mcp_tools_read(const char *server, const json_t *entries);

/* ARGS, which fit tool->arguments, as the server takes them. */
json_t *kf_mcp_tool_arguments(const kf_mcp_tool *tool, const json_t *args);
/* What fits tool->results, from the result of `tools/call`. isError is a KF_ERROR_MISTAKE. */
json_t *kf_mcp_tool_results(const kf_mcp_tool *tool, const json_t *result, GError **error);
