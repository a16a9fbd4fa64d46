#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "cli/launch/inputs.h"
#include "cli/launch/launch.h"

static const kf_command command;

static GOptionContext *new_options(kf_launch *launch, char **input_file)
{
	const GOptionEntry entries[] = {
		{ "input", 0, 0, G_OPTION_ARG_FILENAME, input_file,
		  "The inputs as a JSON object, where \"@path\" is a file's text", "FILE.json" },
		G_OPTION_ENTRY_NULL,
	};
	GOptionContext *options = kf_cli_options(&command, entries);

	kf_cli_site_add_options(&launch->site, options);
	kf_launch_add_id_option(launch, options);
	kf_launch_add_options(launch, options);
	return options;
}

/* The flow says which other flags there are, so a first pass takes out all that it can. */
static char *find_flow_name(char **argv)
{
	g_auto(kf_launch) ignored = { 0 };
	g_autofree char *input_file = NULL;
	g_autoptr(GOptionContext) options = new_options(&ignored, &input_file);
	g_auto(GStrv) rest = g_strdupv(argv);

	g_option_context_set_help_enabled(options, FALSE);
	g_option_context_set_ignore_unknown_options(options, TRUE);
	g_option_context_parse_strv(options, &rest, NULL);
	return rest[1] && rest[1][0] != '-' ? g_strdup(rest[1]) : NULL;
}

static void print_help(GOptionContext *options, const kf_flow *flow)
{
	g_autoptr(GString) outputs = g_string_new("Outputs:");

	kf_json_each_member(type, json_object_get(flow->outputs, "properties"))
		g_string_append_printf(outputs, " %s", kf_json_key(type));
	g_option_context_set_summary(options, flow->description);
	g_option_context_set_description(options, outputs->str);

	g_autofree char *help = g_option_context_get_help(options, FALSE, NULL);
	g_autofree char *safe = kf_text_printable(help);
	fputs(safe, stdout);
}

static bool asks_for_help(char **argv)
{
	return g_strv_contains((const char *const *)argv, "--help") ||
	       g_strv_contains((const char *const *)argv, "-h");
}

static bool parse_flags(GOptionContext *options, char ***argv, const kf_flow *flow, GError **error)
{
	if (kf_cli_parse(options, argv, 1, flow ? 1 : 0, error))
		return true;
	return flow ? false : kf_fail_in(error, "name the flow first, and then its inputs");
}

/* GLib gives an input another flag if kflow has taken its own, and says so only in the help. */
static bool check_inputs(GOptionContext *options, const kf_flow *flow, const json_t *inputs,
			 GError **error)
{
	g_autoptr(GError) missing = NULL;

	if (kf_inputs_check_complete(flow, inputs, &missing))
		return true;

	g_autofree char *help = g_option_context_get_help(options, FALSE, NULL);
	return kf_fail(error, KF_ERROR_INPUT, "%s%s", missing->message,
		       strstr(help, "  --inputs-")
			       ? "; where kflow itself has that flag, write --inputs-FLAG"
			       : "");
}

static kf_exit run_flow(char ***argv)
{
	g_auto(kf_launch) launch = { 0 };
	g_autoptr(GError) error = NULL;
	g_autoptr(kf_flow) flow = NULL;
	g_autoptr(json_t) inputs = json_object();
	g_autofree char *input_file = NULL;
	g_autofree char *name = find_flow_name(*argv);
	g_autoptr(GOptionContext) options = new_options(&launch, &input_file);

	if (name && (!kf_launch_tools(&launch, &error) ||
		     !(flow = kf_flow_load(name, launch.engine.tools, &error))))
		return kf_cli_fail(error);
	if (flow)
		kf_inputs_add_flags(flow, inputs, options);
	if (flow && asks_for_help(*argv)) {
		print_help(options, flow);
		return KF_EXIT_OK;
	}

	if (!parse_flags(options, argv, flow, &error) ||
	    (input_file && !kf_inputs_read_file(input_file, inputs, &error)) ||
	    !check_inputs(options, flow, inputs, &error) ||
	    !kf_launch_check_outputs(&launch, flow, &error) || !kf_launch_open(&launch, &error))
		return kf_cli_fail(error);

	kf_workspace *workspace = kf_cli_site_workspace(&launch.site, &error);
	if (!workspace)
		return kf_cli_fail(error);

	g_autoptr(kf_run) run = kf_run_create(&launch.engine, g_steal_pointer(&flow), inputs,
					      workspace, &launch.options, &error);
	if (!run)
		return kf_cli_fail(error);

	kf_exit status = kf_launch_finish(&launch, run);
	if (kf_run_recording(run) && status != KF_EXIT_INTERRUPTED)
		kf_launch_report_difference(&launch, run);
	return status;
}

static const kf_command command = {
	.name = "run",
	.operands = "FLOW",
	.summary = "Run a flow; 'kflow run FLOW --help' lists its inputs",
	.run = run_flow,
};
KF_COMMAND(command);
