#include "base/text.h"
#include "cli/cli.h"
#include "cli/view/view.h"
#include "flow/flow.h"

static const kf_command command;

static json_t *describe(const char *name, const char *path, const kf_registry *tools)
{
	g_autoptr(GError) error = NULL;
	g_autoptr(kf_flow) flow = kf_flow_load(path, tools, &error);

	if (!flow)
		return json_pack("{s:s, s:s, s:o}", "name", name, "path", path, "error",
				 kf_json_text(error->message, -1));
	return json_pack("{s:s, s:s, s:s, s:O, s:O}", "name", name, "path", path, "description",
			 flow->description, "inputs", flow->inputs, "outputs", flow->outputs);
}

static void print_flow(const json_t *flow)
{
	const char *description =
		kf_json_string(flow, "description") ?: "(has mistakes; 'kflow check' lists them)";
	g_autofree char *line =
		g_strdup_printf("%-16s %s", kf_json_string(flow, "name"), description);
	g_autofree char *fitted = kf_text_excerpt(g_strchomp(line), kf_view_width(stdout));

	puts(fitted);
}

static kf_exit list_flows(char ***argv)
{
	gboolean as_json = false;
	const GOptionEntry entries[] = {
		{ "json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print JSON, with inputs and outputs",
		  NULL },
		G_OPTION_ENTRY_NULL,
	};
	g_autoptr(GError) error = NULL;
	g_autoptr(GOptionContext) options = kf_cli_options(&command, entries);
	g_autoptr(kf_registry) tools = NULL;

	if (!kf_cli_parse(options, argv, 0, 0, &error) || !(tools = kf_registry_load(&error)))
		return kf_cli_fail(error);

	g_autoptr(json_t) paths = kf_flow_list();
	g_autoptr(json_t) flows = json_array();
	kf_json_each_member(path, paths)
		json_array_append_new(flows,
				      describe(kf_json_key(path), json_string_value(path), tools));

	if (as_json)
		kf_cli_print_json(flows);
	else
		kf_json_each(flow, flows)
			print_flow(flow);
	return KF_EXIT_OK;
}

static const kf_command command = {
	.name = "flows",
	.operands = "",
	.summary = "List the flows that can be run by name",
	.run = list_flows,
};
KF_COMMAND(command);
