#include "base/files.h"
#include "cli/cli.h"

#define DEFAULT_PORT "8490"

static const kf_command command;

/* The server is a program of its own, so that other commands need not load its libraries. */
static kf_exit serve(char ***argv)
{
	g_autofree char *port = NULL;
	g_autofree char *address = NULL;
	const GOptionEntry entries[] = {
		{ "port", 0, 0, G_OPTION_ARG_STRING, &port,
		  "The port, or 0 for any (" DEFAULT_PORT ")", "N" },
		{ "listen", 0, 0, G_OPTION_ARG_STRING, &address,
		  "The address (127.0.0.1); whoever can reach it can read all runs", "ADDRESS" },
		G_OPTION_ENTRY_NULL,
	};
	g_autoptr(GError) error = NULL;
	g_autoptr(GOptionContext) options = kf_cli_options(&command, entries);
	g_autofree char *helper = kf_helper_path("kflow-serve");

	if (!kf_cli_parse(options, argv, 0, 0, &error))
		return kf_cli_fail(error);
	if (port && !g_ascii_string_to_unsigned(port, 10, 0, G_MAXUINT16, NULL, NULL)) {
		kf_fail(&error, KF_ERROR_INPUT, "--port takes a number from 0 to 65535, not '%s'",
			port);
		return kf_cli_fail(error);
	}
	execl(helper, helper, address ?: "127.0.0.1", port ?: DEFAULT_PORT, NULL);
	kf_fail_errno(&error, "cannot start %s", helper);
	return kf_cli_fail(error);
}

static const kf_command command = {
	.name = "serve",
	.operands = "",
	.summary = "Show the runs in a browser",
	.run = serve,
};
KF_COMMAND(command);
