#include "batch/shard.h"

#include "cli/cli.h"

static const kf_command command;

static bool parse_index(const char *given, unsigned *index, GError **error)
{
	const char *text =
		given ?: g_getenv("SLURM_ARRAY_TASK_ID") ?: g_getenv("JOB_COMPLETION_INDEX");
	guint64 number;

	if (!text || !g_ascii_string_to_unsigned(text, 10, 0, G_MAXINT, &number, NULL))
		return kf_fail(error, KF_ERROR_INPUT, "give the shard's number, as in --index 0");
	*index = number;
	return true;
}

static kf_exit run_shard(char ***argv)
{
	g_autofree char *given = NULL;
	const GOptionEntry entries[] = {
		{ "index", 0, 0, G_OPTION_ARG_STRING, &given,
		  "Which shard (default: the index that Slurm or Kubernetes gives)", "N" },
		G_OPTION_ENTRY_NULL,
	};
	g_autoptr(GOptionContext) options = kf_cli_options(&command, entries);
	g_autoptr(GError) error = NULL;
	unsigned index = 0;

	if (!kf_cli_parse(options, argv, 1, 1, &error) || !parse_index(given, &index, &error))
		return kf_cli_fail(error);
	kf_cli_catch_interrupts();
	return kf_shard_work((*argv)[0], index, &error) ? KF_EXIT_OK : kf_cli_fail(error);
}

static const kf_command command = {
	.name = "shard",
	.operands = "FOLDER",
	.summary = "Do one task's part of 'kflow batch --on', on a cluster's node",
	.run = run_shard,
};
KF_COMMAND(command);
