#include "cli/launch/launch.h"
#include "trajectory/runs.h"
#include "trajectory/spans.h"

static const kf_command command;

static kf_exit fork_run(char ***argv)
{
	g_auto(kf_launch) launch = { 0 };
	g_autoptr(GError) error = NULL;
	g_autoptr(GOptionContext) options = kf_cli_options(&command, NULL);

	kf_launch_add_fork_options(&launch, options);
	if (!kf_cli_parse(options, argv, 2, 2, &error) || !kf_launch_open(&launch, &error))
		return kf_cli_fail(error);

	kf_store *store = launch.engine.store;
	g_autoptr(json_t) earlier = kf_runs_find(store, (*argv)[0], &error);
	g_autoptr(json_t) span =
		earlier ? kf_spans_find(store, kf_json_int(earlier, "number"), (*argv)[1], &error)
			: NULL;
	g_autoptr(kf_run) run =
		span ? kf_launch_fork(&launch, earlier, kf_json_int(span, "seq"), &error) : NULL;

	return run ? kf_launch_finish(&launch, run) : kf_cli_fail(error);
}

static const kf_command command = {
	.name = "fork",
	.operands = "RUN SPAN",
	.summary = "Run again from one step on, with another model or a changed prompt",
	.run = fork_run,
};
KF_COMMAND(command);
