#include "cli/mcp/offer.h"

#include "base/schema.h"
#include "base/text.h"
#include "cli/mcp/change.h"
#include "mcp/foreign.h"
#include "mcp/reduce.h"

static const char instructions[] =
	"These tools work on a private copy of one git commit and change, never on the checkout. "
	"What one tool edits, the next one sees; the files on disk stay as they are. Paths are "
	"relative to the root of the tree. Where an argument is a log, a report, a config or a "
	"patch, give its text and not a file's name. A flow does a whole job, which may take long.";

/* What an entry of `tools/list` is made of. */
struct entry {
	const char *name, *description;
	const json_t *arguments, *results;
	bool edits, keeps_data, reaches_out;
};

static json_t *describe(const struct entry *entry)
{
	bool is_read_only = !entry->edits && !entry->keeps_data;

	/* Edits stay in the session, so only a plugin's own data can come to harm. */
	return json_pack("{s:s, s:s, s:o, s:o, s:{s:b, s:b, s:b, s:b}}", "name", entry->name,
			 "description", entry->description, "inputSchema",
			 kf_schema_portable(entry->arguments), "outputSchema",
			 kf_schema_portable(entry->results), "annotations", "readOnlyHint",
			 is_read_only, "destructiveHint", entry->keeps_data, "idempotentHint",
			 is_read_only, "openWorldHint", entry->reaches_out);
}

static json_t *describe_tool(const kf_tool *tool)
{
	return describe(&(struct entry){
		.name = tool->name,
		.description = tool->description,
		.arguments = tool->arguments,
		.results = tool->results,
		.edits = !tool->read_only,
		.keeps_data = tool->plugin->needs & KFLOW_NEEDS_DATA,
		.reaches_out = tool->plugin->needs & KFLOW_NEEDS_NETWORK,
	});
}

static json_t *describe_flow(const char *name, const kf_flow *flow)
{
	g_autoptr(json_t) arguments = json_deep_copy(flow->inputs);
	/* An output that no step has set is "", whatever its choices, and clients check. */
	g_autoptr(json_t) results = kf_mcp_loosen(flow->outputs);

	json_object_update_new(json_object_get(arguments, "properties"),
			       kf_cli_change_fields(flow));
	return describe(&(struct entry){
		.name = name,
		.description = flow->description,
		.arguments = arguments,
		.results = results,
		.keeps_data = flow->needs & KFLOW_NEEDS_DATA,
		.reaches_out = flow->needs & KFLOW_NEEDS_NETWORK || json_object_size(flow->roles),
	});
}

/* The tools of other MCP servers are not passed on: a client can have those at first hand. */
static const kf_tool *find_tool(const kf_cli_offer *offer, const char *name)
{
	kf_each(const kf_tool, tool, kf_registry_plugin_tools(offer->tools))
		if (g_str_equal(tool->name, name))
			return tool;
	return NULL;
}

/* The path of each flow, by the name under which it is offered. */
static json_t *find_flows(const kf_cli_offer *offer)
{
	g_autoptr(json_t) paths = kf_flow_list();
	json_t *offered = json_object();

	kf_json_each_member(path, paths) {
		const char *own = kf_json_key(path);
		g_autofree char *distinct =
			g_strconcat(find_tool(offer, own) ? "flow-" : "", own, NULL);
		g_autofree char *name = kf_mcp_tool_name(distinct);

		if (!find_tool(offer, name))
			json_object_set(offered, name, path);
	}
	return offered;
}

static json_t *list_all(void *data)
{
	const kf_cli_offer *offer = data;
	g_autoptr(json_t) paths = find_flows(offer);
	json_t *entries = json_array();

	kf_each(const kf_tool, tool, kf_registry_plugin_tools(offer->tools))
		json_array_append_new(entries, describe_tool(tool));
	kf_json_each_member(path, paths) {
		g_autoptr(GError) error = NULL;
		g_autoptr(kf_flow) flow =
			kf_flow_load(json_string_value(path), offer->tools, &error);

		if (flow)
			json_array_append_new(entries, describe_flow(kf_json_key(path), flow));
		else
			kf_warn("skipping the flow %s: %s", kf_json_key(path), error->message);
	}
	return entries;
}

static json_t *call_flow(const kf_cli_offer *offer, const char *path, const kf_session_call *call,
			 GError **error)
{
	g_autoptr(kf_flow) flow = kf_flow_load(path, offer->tools, error);
	g_autoptr(json_t) inputs = json_copy((json_t *)call->args);
	g_autoptr(kf_workspace) workspace = NULL;

	if (!flow || !kf_cli_change_take(flow, offer->site, inputs, &workspace, error))
		return NULL;

	g_autoptr(json_t) schema = kf_mcp_loosen(flow->outputs);
	g_autoptr(json_t) outputs =
		kf_session_call_flow(offer->session, flow, inputs, workspace, call, error);
	/* This drops the nulls, which the schema has no way to allow. */
	return outputs ? kf_schema_conform(schema, outputs, error) : NULL;
}

static void fail_unknown(const kf_cli_offer *offer, const json_t *flows, const char *name,
			 GError **error)
{
	g_autoptr(json_t) names = json_copy((json_t *)flows);

	kf_each(const kf_tool, tool, kf_registry_plugin_tools(offer->tools))
		json_object_set_new(names, tool->name, json_true());

	g_autofree char *shown = kf_text_excerpt(name, 128);
	g_autofree char *hint = kf_suggest_key(shown, names);
	kf_fail(error, KF_ERROR_INPUT, "unknown tool '%s'%s", shown, hint);
}

static json_t *call_any(void *data, const char *name, const json_t *args,
			const kf_mcp_progress *progress, bool *is_unknown, GError **error)
{
	const kf_cli_offer *offer = data;
	const kf_tool *tool = find_tool(offer, name);
	const kf_session_call call = { args, progress->report, progress->data };

	if (tool)
		return kf_session_call_tool(offer->session, tool, &call, error);

	g_autoptr(json_t) paths = find_flows(offer);
	if (kf_json_string(paths, name))
		return call_flow(offer, kf_json_string(paths, name), &call, error);
	*is_unknown = true;
	fail_unknown(offer, paths, name, error);
	return NULL;
}

kf_mcp_offer kf_cli_offer_all(kf_cli_offer *from)
{
	return (kf_mcp_offer){
		.instructions = instructions,
		.list = list_all,
		.call = call_any,
		.data = from,
	};
}
