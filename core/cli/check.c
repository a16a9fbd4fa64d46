#include <stdio.h>

#include "base/text.h"
#include "cli/cli.h"
#include "flow/flow.h"

static const kf_command command;

static kf_exit check_flows(char ***argv)
{
	g_autoptr(GError) error = NULL;
	g_autoptr(GOptionContext) options = kf_cli_options(&command, NULL);
	g_autoptr(kf_registry) tools = NULL;
	kf_exit status = KF_EXIT_OK;

	if (!kf_cli_parse(options, argv, 1, G_MAXUINT, &error) ||
	    !(tools = kf_registry_load(&error)))
		return kf_cli_fail(error);

	for (char **name = *argv; *name; name++) {
		g_autoptr(GError) mistakes = NULL;
		g_autoptr(kf_flow) flow = kf_flow_load(*name, tools, &mistakes);
		g_autofree char *shown = kf_text_printable(*name);

		if (flow)
			printf("%s: ok\n", shown);
		else
			status = kf_cli_fail(mistakes);
	}
	return status;
}

static const kf_command command = {
	.name = "check",
	.operands = "FLOW...",
	.summary = "Report every mistake in flows, without running them",
	.run = check_flows,
};
KF_COMMAND(command);
