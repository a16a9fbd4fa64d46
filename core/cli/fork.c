#include "cli/launch/earlier.h"
#include "trajectory/spans.h"

static const kf_command command;

static kf_run *start(kf_earlier *earlier, kf_launch *launch, const char *where, GError **error)
{
	if (kf_earlier_is_foreign(earlier)) {
		kf_fail(error, KF_ERROR_INPUT,
			"a run of aflow's has no workspace to go on in; use 'kflow replay'");
		return NULL;
	}
	if (launch->options.names_change) {
		kf_fail(error, KF_ERROR_INPUT,
			"a fork keeps its run's commit and change; for others use 'kflow replay'");
		return NULL;
	}

	g_autoptr(json_t) span = kf_spans_find(launch->engine.store,
					       kf_json_int(earlier->run, "number"), where, error);
	return span ? kf_earlier_fork(earlier, launch, kf_json_int(span, "seq"), error) : NULL;
}

static kf_exit fork_run(char ***argv)
{
	g_auto(kf_launch) launch = { 0 };
	g_auto(kf_earlier) earlier = { 0 };
	g_autoptr(GError) error = NULL;

	if (!kf_earlier_open(&earlier, &launch, &command, argv, 2, &error))
		return kf_cli_fail(error);

	g_autoptr(kf_run) run = start(&earlier, &launch, (*argv)[1], &error);
	return run ? kf_launch_finish(&launch, run) : kf_cli_fail(error);
}

static const kf_command command = {
	.name = "fork",
	.operands = "RUN SPAN",
	.summary = "Run again from one step on, with another model or a changed prompt",
	.run = fork_run,
};
KF_COMMAND(command);
