#include <stdio.h>

#include "cli/cli.h"

static kf_exit print_version(G_GNUC_UNUSED char ***argv)
{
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
