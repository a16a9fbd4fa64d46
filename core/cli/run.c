#include <string.h>

#include "cli/launch/inputs.h"
#include "cli/launch/launch.h"

static const kf_command command;

static GOptionContext *new_options(kf_launch *launch)
{
	GOptionContext *options = kf_cli_options(&command, NULL);

	kf_launch_add_input_option(launch, options);
	kf_cli_site_add_options(&launch->site, options);
	kf_launch_add_id_option(launch, options);
	kf_launch_add_options(launch, options);
	return options;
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
	g_auto(kf_launch) launch = { 0 }, ignored = { 0 };
	g_autoptr(GOptionContext) options = new_options(&launch), rehearsal = new_options(&ignored);
	g_autoptr(GError) error = NULL;

	if (!kf_launch_parse(&launch, options, rehearsal, argv, 1, &error) ||
	    !check_inputs(options, launch.loaded, launch.inputs, &error) ||
	    !kf_launch_open(&launch, &error))
		return kf_cli_fail(error);

	kf_workspace *workspace = kf_cli_site_workspace(&launch.site, &error);
	if (!workspace)
		return kf_cli_fail(error);

	g_autoptr(kf_run) run = kf_run_create(&launch.engine, kf_flow_ref(launch.loaded),
					      launch.inputs, workspace, &launch.options, &error);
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
