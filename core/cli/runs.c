#include "trajectory/runs.h"
#include "base/duration.h"
#include "base/text.h"
#include "cli/cli.h"
#include "cli/view/view.h"

#define ROW_FORMAT "%-12s  %-19s  %-14s  %-11s  %7s  %8s  %s"

static const kf_command command;

static void print_run(const json_t *run)
{
	g_autofree char *started = kf_view_time(kf_json_int(run, "started"));
	g_autofree char *time = kf_duration_format(kf_json_int(run, "active"));
	g_autofree char *tokens =
		g_strdup_printf("%" JSON_INTEGER_FORMAT, kf_json_int(run, "tokens"));
	g_autofree char *outputs = kf_json_dump(json_object_get(run, "outputs"));
	g_autofree char *line = g_strdup_printf(ROW_FORMAT, kf_json_string(run, "id"), started,
						kf_json_string(run, "flow"), kf_json_string(run, "status"),
						time, tokens, outputs ?: kf_json_string(run, "error") ?: "");
	g_autofree char *fitted =
		kf_text_excerpt(g_strchomp(line), MAX(kf_view_width(stdout), 100));

	puts(fitted);
}

static kf_exit list_runs(char ***argv)
{
	gboolean as_json = false;
	int limit = 0;
	const GOptionEntry entries[] = {
		{ "json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print a JSON array", NULL },
		{ "limit", 'n', 0, G_OPTION_ARG_INT, &limit, "Only the newest N", "N" },
		G_OPTION_ENTRY_NULL,
	};
	g_autoptr(GError) error = NULL;
	g_autoptr(GOptionContext) options = kf_cli_options(&command, entries);
	g_autoptr(kf_store) store = NULL;
	g_autoptr(json_t) runs = NULL;

	if (!kf_cli_parse(options, argv, 0, 0, &error) || !(store = kf_store_open(&error)) ||
	    !(runs = kf_runs_list(store, limit > 0 ? limit : G_MAXINT64, &error)))
		return kf_cli_fail(error);

	if (as_json) {
		kf_cli_print_json(runs);
		return KF_EXIT_OK;
	}
	printf(ROW_FORMAT "\n", "ID", "STARTED", "FLOW", "STATUS", "TIME", "TOKENS", "OUTCOME");
	kf_json_each(run, runs)
		print_run(run);
	return KF_EXIT_OK;
}

static const kf_command command = {
	.name = "runs",
	.operands = "",
	.summary = "List the runs, newest first",
	.run = list_runs,
};
KF_COMMAND(command);
