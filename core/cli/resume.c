#include "cli/launch/launch.h"
#include "trajectory/runs.h"

static const kf_command command;

/* A role that had no model stays without, or the flow would leave the way that it has come. */
static void narrow_default_model(json_t *models, const json_t *earlier)
{
	g_autoptr(json_t) spec = json_incref(json_object_get(models, "default"));
	const json_t *served = json_object_get(json_object_get(earlier, "setup"), "models");

	json_object_del(models, "default");
	kf_json_each_member(role, served)
		if (spec && !json_object_get(models, kf_json_key(role)))
			json_object_set(models, kf_json_key(role), spec);
}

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
	narrow_default_model(launch.options.models, earlier);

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
