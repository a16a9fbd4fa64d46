#include <stdio.h>

#include "cli/cli.h"

static const kf_command command;

static kf_exit print_version(char ***argv)
{
	g_autoptr(GOptionContext) options = kf_cli_options(&command, NULL);
	g_autoptr(GError) error = NULL;

	if (!kf_cli_parse(options, argv, 0, 0, &error))
		return kf_cli_fail(error);
	printf("kflow %s (plugin ABI %d)\n", KFLOW_VERSION, KFLOW_ABI);
	return KF_EXIT_OK;
}

static const kf_command command = {
	.name = "version",
	.operands = "",
	.summary = "Print kflow's version",
	.run = print_version,
};
KF_COMMAND(command);
