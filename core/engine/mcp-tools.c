/* The tools of the MCP servers in the config file. A server starts when one of them is named. */
#include <kflow/plugin.h>
#include <string.h>

#include "base/task.h"
#include "base/text.h"
#include "engine/config.h"
#include "mcp/client.h"
#include "mcp/foreign.h"
#include "plugin/registry.h"

#define STATE_KEY "mcp servers"
/* A flow may name many tools of a server that hangs, and should wait for it once. */
#define SECONDS_BETWEEN_ATTEMPTS 10

struct server {
	kf_plugin plugin;
	char *prefix;
	unsigned timeout;
	kf_mcp_client *client;

	GPtrArray *listed; /* of kf_mcp_tool; NULL until they are known */
	GPtrArray *tools;  /* of struct tool */
	GError *failure;
	gint64 next_attempt;
};

struct tool {
	kf_tool tool;
	const struct server *server;
	const kf_mcp_tool *listed;
};

static struct server *server_new(const char *name, const json_t *settings)
{
	struct server *server = g_new0(struct server, 1);

	server->plugin.name = g_strdup(name);
	server->plugin.path = g_strdup_printf("MCP server '%s'", name);
	/* Nothing confines it, so it may keep what it likes and reach anything. */
	server->plugin.needs = KFLOW_NEEDS_DATA | KFLOW_NEEDS_NETWORK;
	server->prefix = kf_mcp_prefix(name);
	server->timeout = CLAMP(kf_json_number(settings, "timeout"), 0, G_MAXINT);
	server->client = kf_mcp_client_new(settings);
	server->tools = g_ptr_array_new_with_free_func(g_free);
	return server;
}

static void server_free(void *data)
{
	struct server *server = data;

	kf_mcp_client_free(server->client);
	g_ptr_array_unref(server->tools);
	g_clear_pointer(&server->listed, g_ptr_array_unref);
	g_clear_error(&server->failure);
	g_free(server->plugin.name);
	g_free(server->plugin.path);
	g_free(server->prefix);
	g_free(server);
}

static const GPtrArray *configured_servers(GData **state, GError **error)
{
	GPtrArray *servers = g_datalist_get_data(state, STATE_KEY);
	g_autoptr(kf_config) config = servers ? NULL : kf_config_load(error);

	if (!config)
		return servers;
	servers = g_ptr_array_new_with_free_func(server_free);
	kf_json_each_member(settings, kf_config_section(config, "mcp"))
		g_ptr_array_add(servers, server_new(kf_json_key(settings), settings));
	g_datalist_set_data_full(state, STATE_KEY, servers, (GDestroyNotify)g_ptr_array_unref);
	return servers;
}

static json_t *call_tool(const kf_tool *base, const json_t *args,
			 void (*progress)(void *data, const char *line), void *data, GError **error)
{
	const struct tool *tool = (const struct tool *)base;
	const kf_mcp_progress listener = { progress, data };
	g_autoptr(json_t) renamed = kf_mcp_tool_arguments(tool->listed, args);
	g_autoptr(json_t) result = kf_mcp_client_call(tool->server->client, tool->listed->own_name,
						      renamed, progress ? &listener : NULL, error);

	if (result)
		return kf_mcp_tool_results(tool->listed, result, error);
	if (kf_task_check(NULL))
		kf_fail_in(error, "%s", base->plugin->path);
	return NULL;
}

static void adopt_tools(struct server *server, const json_t *entries)
{
	server->listed = kf_mcp_tools_read(server->plugin.name, entries);
	kf_each(const kf_mcp_tool, listed, server->listed) {
		struct tool *tool = g_new(struct tool, 1);

		tool->server = server;
		tool->listed = listed;
		tool->tool = (kf_tool){
			.plugin = &server->plugin,
			.name = listed->name,
			.description = listed->description,
			.arguments = listed->arguments,
			.results = listed->results,
			.read_only = listed->read_only,
			.timeout = server->timeout,
			.call = call_tool,
		};
		g_ptr_array_add(server->tools, tool);
	}
}

static bool learn_tools(struct server *server, GError **error)
{
	if (!server->listed && g_get_monotonic_time() >= server->next_attempt) {
		g_autoptr(GError) failure = NULL;
		g_autoptr(json_t) entries = kf_mcp_client_list(server->client, &failure);

		if (!kf_task_check(error))
			return false;
		/* Another task may have been quicker. */
		if (entries && !server->listed)
			adopt_tools(server, entries);
		g_clear_error(&server->failure);
		server->failure = g_steal_pointer(&failure);
		server->next_attempt = kf_deadline_in(SECONDS_BETWEEN_ATTEMPTS);
	}
	return server->listed || kf_fail(error, KF_ERROR_FAILED, "%s: %s", server->plugin.path,
					 server->failure->message);
}

static bool add_tools(GData **state, const char *name, GPtrArray *tools, GError **error)
{
	if (name && !strstr(name, "__"))
		return true;

	const GPtrArray *servers = configured_servers(state, error);
	kf_each(struct server, server, servers) {
		g_autoptr(GError) skipped = NULL;

		if (name && !g_str_has_prefix(name, server->prefix))
			continue;
		if (learn_tools(server, name ? error : &skipped))
			g_ptr_array_extend(tools, server->tools, NULL, NULL);
		else if (name)
			return false;
		else
			kf_warn("skipping %s", skipped->message);
	}
	return servers;
}

static const kf_tool_source mcp_servers = { .add_tools = add_tools };
KF_TOOL_SOURCE(mcp_servers);
