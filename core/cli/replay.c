#include "cli/launch/launch.h"
#include "trajectory/runs.h"

static const kf_command command;

/* A role that had no model gets none now, so that the flow takes the same way. */
static void replay_every_role(kf_launch *launch, const json_t *earlier)
{
	const json_t *models = json_object_get(json_object_get(earlier, "setup"), "models");

	launch->options.replays = kf_json_int(earlier, "number");
	kf_json_each_member(spec, models)
		if (!json_object_get(launch->options.models, kf_json_key(spec)))
			json_object_set_new(
				launch->options.models, kf_json_key(spec),
				json_sprintf("replay:%s", kf_json_string(earlier, "id")));
}

static kf_exit replay_run(char ***argv)
{
	g_auto(kf_launch) launch = { 0 };
	g_autoptr(GError) error = NULL;
	g_autoptr(GOptionContext) options = kf_cli_options(&command, NULL);

	kf_launch_add_fork_options(&launch, options);
	if (!kf_cli_parse(options, argv, 1, 1, &error) || !kf_launch_open(&launch, &error))
		return kf_cli_fail(error);

	g_autoptr(json_t) earlier = kf_runs_find(launch.engine.store, (*argv)[0], &error);
	if (!earlier)
		return kf_cli_fail(error);
	replay_every_role(&launch, earlier);

	g_autoptr(kf_run) run = kf_launch_fork(&launch, earlier, 0, &error);
	if (!run)
		return kf_cli_fail(error);

	kf_exit status = kf_launch_finish(&launch, run);
	if (status == KF_EXIT_INTERRUPTED || status == KF_EXIT_PAUSED)
		return status;
	return kf_launch_report_difference(&launch, run) ? KF_EXIT_UNEXPECTED : status;
}

static const kf_command command = {
	.name = "replay",
	.operands = "RUN",
	.summary =
		"Run the tools again against a run's model answers, and show the first difference",
	.run = replay_run,
};
KF_COMMAND(command);
