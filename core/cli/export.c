#include "cli/cli.h"
#include "trajectory/aflow.h"
#include "trajectory/runs.h"

static const kf_command command;

static kf_exit export_run(char ***argv)
{
	g_autofree char *format = NULL;
	const GOptionEntry entries[] = {
		{ "format", 0, 0, G_OPTION_ARG_STRING, &format, "The form to write", "aflow" },
		G_OPTION_ENTRY_NULL,
	};
	g_autoptr(GError) error = NULL;
	g_autoptr(GOptionContext) options = kf_cli_options(&command, entries);
	g_autoptr(kf_store) store = NULL;
	g_autoptr(json_t) run = NULL;

	if (!kf_cli_parse(options, argv, 1, 1, &error))
		return kf_cli_fail(error);
	if (g_strcmp0(format, "aflow") != 0) {
		kf_fail(&error, KF_ERROR_INPUT, "give --format aflow");
		return kf_cli_fail(error);
	}
	if (!(store = kf_store_open(&error)) || !(run = kf_runs_find(store, (*argv)[0], &error)) ||
	    !kf_export_aflow(store, run, stdout, &error))
		return kf_cli_fail(error);
	return KF_EXIT_OK;
}

static const kf_command command = {
	.name = "export",
	.operands = "RUN",
	.summary = "Write a run's trajectory to standard output",
	.run = export_run,
};
KF_COMMAND(command);
