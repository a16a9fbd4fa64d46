#include <string.h>

#include "base/duration.h"
#include "base/text.h"
#include "cli/cli.h"
#include "cli/view/view.h"
#include "trajectory/runs.h"

#define DEFAULT_LIMIT 100
#define DEFAULT_MATCHES 3
#define WIDEST_FLOW 24
#define NARROWEST_OUTCOME 20
#define GAP 2

static const kf_command command;

enum {
	ID,
	STARTED,
	FLOW,
	STATUS,
	TIME,
	TOKENS,
	OUTCOME,
	COLUMN_COUNT
};

static char **cells_of(const json_t *run)
{
	char **cells = g_new0(char *, COLUMN_COUNT + 1);

	cells[ID] = g_strdup(kf_json_string(run, "id"));
	cells[STARTED] = kf_view_time(kf_json_int(run, "started"));
	cells[FLOW] = kf_view_fit(kf_json_string(run, "flow"), WIDEST_FLOW);
	cells[STATUS] = g_strdup(kf_json_string(run, "status"));
	cells[TIME] = kf_duration_format(kf_json_int(run, "active"));
	cells[TOKENS] = g_strdup_printf("%" JSON_INTEGER_FORMAT, kf_json_int(run, "tokens"));
	cells[OUTCOME] = g_strdup(kf_json_string(run, "error"))
				 ?: kf_view_brief(json_object_get(run, "outputs"));
	return cells;
}

/* A column that has to make room for the outcome gets the width 0. */
static void lay_out(const GPtrArray *rows, size_t room, int *widths)
{
	static const int dispensable[] = { TOKENS, TIME, STARTED };
	size_t needed = NARROWEST_OUTCOME;

	for (int i = 0; i < OUTCOME; i++) {
		for (size_t row = 0; row < rows->len; row++) {
			char **cells = rows->pdata[row];

			widths[i] = MAX(widths[i], (int)kf_view_columns(cells[i]));
		}
		needed += widths[i] + GAP;
	}
	for (size_t i = 0; i < G_N_ELEMENTS(dispensable) && needed > room; i++) {
		needed -= widths[dispensable[i]] + GAP;
		widths[dispensable[i]] = 0;
	}
	widths[TIME] *= -1;
	widths[TOKENS] *= -1;
}

static void print_row(char **cells, const int *widths, size_t room, bool is_heading)
{
	const char *style = is_heading ? KF_BOLD : KF_PLAIN;
	kf_line line = { .room = room };

	for (int i = 0; i < OUTCOME; i++)
		if (widths[i])
			kf_line_add_cell(&line,
					 i == STATUS && !is_heading ? kf_view_status_style(cells[i])
								    : style,
					 widths[i], cells[i]);
	kf_line_add(&line, style, "%s", cells[OUTCOME]);
	putchar('\n');
}

static void print_match(const json_t *match, size_t room)
{
	const char *snippet = kf_json_string(match, "snippet");
	const char *words = kf_json_string(match, "match");
	const char *at = strstr(snippet, words) ?: snippet;
	g_autofree char *before = g_strndup(snippet, at - snippet);
	kf_line line = { .room = room };

	kf_line_add(&line, KF_DIM, "%7" JSON_INTEGER_FORMAT " %s %s: ", kf_json_int(match, "seq"),
		    kf_json_string(match, "name"), kf_json_string(match, "field"));
	/* In a narrow window the match counts for more than what leads up to it. */
	bool has_room = strlen(before) + strlen(words) + strlen("...") <= line.room;
	kf_line_add(&line, KF_PLAIN, "%s", has_room || !*before ? before : "...");
	kf_line_add(&line, KF_MARKED, "%s", words);
	kf_line_add(&line, KF_PLAIN, "%s", at + strlen(words));
	putchar('\n');
}

static void print_matches(const json_t *run, size_t room)
{
	const json_t *matches = json_object_get(run, "matches");
	json_int_t others = kf_json_int(run, "match_count") - json_array_size(matches);

	kf_json_each(match, matches)
		print_match(match, room);
	if (others && json_array_size(matches))
		kf_view_line(KF_DIM, "        and %" JSON_INTEGER_FORMAT " more; see --matches",
			     others);
}

static void print_table(const json_t *runs)
{
	static char *headings[] = { "ID",   "STARTED", "FLOW",    "STATUS",
				    "TIME", "TOKENS",  "OUTCOME", NULL };
	g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
	size_t room = kf_view_width(stdout);
	int widths[COLUMN_COUNT] = { 0 };

	g_ptr_array_add(rows, g_strdupv(headings));
	kf_json_each(run, runs)
		g_ptr_array_add(rows, cells_of(run));
	lay_out(rows, room, widths);
	print_row(headings, widths, room, true);
	for (size_t i = 1; i < rows->len; i++) {
		print_row(rows->pdata[i], widths, room, false);
		print_matches(json_array_get(runs, i - 1), room);
	}
}

/* Without a --limit, which is then negative, only a plain listing in JSON has no end. */
static bool print_runs(kf_runs_filter *filter, bool as_json, GError **error)
{
	bool has_default_limit = filter->limit < 0 && (!as_json || *filter->text);

	filter->limit = has_default_limit ? DEFAULT_LIMIT + 1 : MAX(filter->limit, 0);

	g_autoptr(kf_store) store = kf_store_open(error);
	g_autoptr(json_t) runs = store ? kf_runs_search(store, filter, error) : NULL;
	bool has_more = has_default_limit && json_array_remove(runs, DEFAULT_LIMIT) == 0;

	if (!runs)
		return false;
	if (as_json)
		kf_cli_print_json(runs);
	else
		print_table(runs);
	fflush(stdout);
	if (has_more)
		kf_warn("these are the newest %d; --limit 0 lists all", DEFAULT_LIMIT);
	if (*filter->text && !json_array_size(runs) && !as_json)
		kf_warn("no span has those words; end one in * to match its start");
	return true;
}

static kf_exit list_runs(char ***argv)
{
	g_autofree char *flow = NULL, *batch = NULL, *status = NULL, *since = NULL, *until = NULL,
			*search = NULL;
	g_auto(GStrv) outputs = NULL, words = NULL;
	gboolean as_json = false;
	int limit = -1, matches = DEFAULT_MATCHES;
	const GOptionEntry entries[] = {
		{ "flow", 0, 0, G_OPTION_ARG_STRING, &flow, "Only runs of this flow", "NAME" },
		{ "batch", 0, 0, G_OPTION_ARG_STRING, &batch, "Only runs of this batch", "ID" },
		{ "status", 0, 0, G_OPTION_ARG_STRING, &status,
		  "running, finished, failed, paused or interrupted", "STATUS" },
		{ "since", 0, 0, G_OPTION_ARG_STRING, &since,
		  "Started at or after a date (2026-03-01) or an age (7d)", "WHEN" },
		{ "until", 0, 0, G_OPTION_ARG_STRING, &until, "Started at or before it", "WHEN" },
		{ "output", 0, 0, G_OPTION_ARG_STRING_ARRAY, &outputs,
		  "Only runs with this output; may be repeated", "NAME=VALUE" },
		{ "search", 's', 0, G_OPTION_ARG_FILENAME, &search,
		  "Only runs in which one span has all these words and \"phrases\"", "TEXT" },
		{ "matches", 0, 0, G_OPTION_ARG_INT, &matches,
		  "Show N matching spans of each run (3)", "N" },
		{ "limit", 'n', 0, G_OPTION_ARG_INT, &limit, "Only the newest N (100); 0 for all",
		  "N" },
		{ "json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print a JSON array", NULL },
		{ G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &words, NULL, NULL },
		G_OPTION_ENTRY_NULL,
	};
	g_autoptr(GError) error = NULL;
	g_autoptr(GOptionContext) options = kf_cli_options(&command, entries);

	if (!kf_cli_parse(options, argv, 0, 0, &error))
		return kf_cli_fail(error);

	g_autofree char *joined = words ? g_strjoinv(" ", words) : NULL;
	g_autofree char *text = g_strjoin(" ", search ?: "", joined, NULL);
	kf_runs_filter filter = {
		.flow = flow,
		.batch = batch,
		.status = status,
		.since = since,
		.until = until,
		.outputs = (const char *const *)outputs,
		.text = g_strstrip(text),
		.limit = limit,
		.matches = MAX(matches, 0),
	};
	return print_runs(&filter, as_json, &error) ? KF_EXIT_OK : kf_cli_fail(error);
}

static const kf_command command = {
	.name = "runs",
	.operands = "[TEXT...]",
	.summary = "List the runs, newest first, or search their text",
	.run = list_runs,
};
KF_COMMAND(command);
