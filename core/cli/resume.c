#include "cli/launch/launch.h"
#include "trajectory/runs.h"

static const kf_command command;

static kf_exit resume_run(char ***argv)
{
	g_auto(kf_launch) launch = { 0 };
	g_autoptr(GError) error = NULL;
	const GOptionEntry entries[] = {
		{ "src", 0, 0, G_OPTION_ARG_FILENAME, &launch.site.src,
		  "The git repository, if it has moved", "DIR" },
		G_OPTION_ENTRY_NULL,
	};
	g_autoptr(GOptionContext) options = kf_cli_options(&command, entries);

	kf_launch_add_options(&launch, options);
	kf_cli_site_add_sandbox_options(&launch.site, options);
	if (!kf_cli_parse(options, argv, 1, 1, &error) || !kf_launch_open(&launch, &error))
		return kf_cli_fail(error);

	g_autoptr(json_t) earlier = kf_runs_find(launch.engine.store, (*argv)[0], &error);
	if (!earlier)
		return kf_cli_fail(error);

	g_autoptr(kf_run) run = kf_run_resume(&launch.engine, earlier, &launch.options, &error);
	if (!run || !kf_launch_check_outputs(&launch, kf_run_flow(run), &error))
		return kf_cli_fail(error);
	return kf_launch_finish(&launch, run);
}

static const kf_command command = {
	.name = "resume",
	.operands = "RUN",
	.summary = "Go on with a run that was interrupted, was paused or has failed",
	.run = resume_run,
};
KF_COMMAND(command);
