/* kflow mcp: offers the tools and flows to a coding agent, on standard input and output. */
#include <fcntl.h>
#include <signal.h>

#include "cli/launch/launch.h"
#include "cli/mcp/offer.h"

static const kf_command command;

static bool parse_options(kf_launch *launch, char ***argv, GError **error)
{
	const GOptionEntry entries[] = {
		{ "model", 0, 0, G_OPTION_ARG_STRING_ARRAY, &launch->models,
		  "The model for a role of the flows, or for all", "[ROLE=]SPEC" },
		{ "max-tokens", 0, 0, G_OPTION_ARG_STRING, &launch->max_tokens,
		  "Ask no model once the flows have used this many tokens in all", "N" },
		{ "max-cost", 0, 0, G_OPTION_ARG_STRING, &launch->max_cost,
		  "Ask no model once they have cost this much", "DOLLARS" },
		G_OPTION_ENTRY_NULL,
	};
	g_autoptr(GOptionContext) options = kf_cli_options(&command, entries);

	kf_cli_site_add_options(&launch->site, options);
	if (!kf_cli_parse(options, argv, 0, 0, error))
		return false;
	return g_strcmp0(launch->site.patch, "-") != 0 ||
	       kf_fail(error, KF_ERROR_INPUT,
		       "standard input is the client's; give --patch a file's name");
}

/* From here on, whatever else is printed goes to standard error. */
static bool serve(const kf_mcp_offer *offer, GError **error)
{
	int in = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3);
	int out = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3);

	if (in < 0 || out < 0 || dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
		return kf_fail_errno(error, "cannot use standard input and output");
	signal(SIGPIPE, SIG_IGN);
	kf_cli_catch_interrupts();
	return kf_mcp_serve(in, out, offer, error);
}

static kf_exit offer_all(char ***argv)
{
	g_auto(kf_launch) launch = { 0 };
	g_autoptr(GError) error = NULL;

	if (!parse_options(&launch, argv, &error) || !kf_launch_open(&launch, &error))
		return kf_cli_fail(error);

	kf_workspace *workspace = kf_cli_site_workspace(&launch.site, &error);
	g_autoptr(kf_session) session = workspace
						? kf_session_new(&launch.engine, command.name,
								 workspace, &launch.options, &error)
						: NULL;
	if (!session)
		return kf_cli_fail(error);

	kf_cli_offer from = { launch.engine.tools, &launch.site, session };
	kf_mcp_offer offer = kf_cli_offer_all(&from);
	serve(&offer, &error);
	kf_session_end(session, error, error ? NULL : &error);
	return error ? kf_cli_fail(error) : KF_EXIT_OK;
}

static const kf_command command = {
	.name = "mcp",
	.operands = "",
	.summary = "Offer the tools and flows to a coding agent, over MCP",
	.run = offer_all,
};
KF_COMMAND(command);
