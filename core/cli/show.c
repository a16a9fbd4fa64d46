#include "base/text.h"
#include "cli/cli.h"
#include "cli/view/view.h"
#include "trajectory/runs.h"
#include "trajectory/spans.h"

#define SEQ_WIDTH 5

static const kf_command command;

/* LABELS are pairs of a column and its label. */
static void print_columns(const json_t *row, const char *const (*labels)[2], size_t count)
{
	for (size_t i = 0; i < count; i++) {
		const json_t *value = json_object_get(row, labels[i][0]);

		if (json_string_length(value) || json_object_size(value))
			kf_view_value(stdout, 0, labels[i][1], value);
	}
}

static void print_tree(const json_t *run, const json_t *outline)
{
	static const char *const before[][2] = {
		{ "id", "Run" },
		{ "flow", "Flow" },
		{ "status", "Status" },
		{ "subject", "Subject" },
	};
	static const char *const after[][2] = { { "error", "Error" }, { "outputs", "Outputs" } };
	g_autofree char *started = kf_view_time(kf_json_int(run, "started"));
	size_t width = kf_view_width(stdout);

	print_columns(run, before, G_N_ELEMENTS(before));
	printf("Started: %s\nTokens: %" JSON_INTEGER_FORMAT "\n\n", started,
	       kf_json_int(run, "tokens"));
	kf_json_each(span, outline) {
		g_autofree char *line = kf_view_span_line(span, width - MIN(width, SEQ_WIDTH + 1));

		printf("%*" JSON_INTEGER_FORMAT " %s\n", SEQ_WIDTH, kf_json_int(span, "seq"), line);
	}
	putchar('\n');
	print_columns(run, after, G_N_ELEMENTS(after));
}

static bool show_run(kf_store *store, json_t *run, bool as_json, GError **error)
{
	json_t *outline = kf_spans_outline(store, kf_json_int(run, "number"), error);

	if (!outline)
		return false;
	json_object_set_new(run, "spans", outline);
	if (as_json)
		kf_cli_print_json(run);
	else
		print_tree(run, outline);
	return true;
}

static void print_span(const json_t *span)
{
	static const char *const labels[][2] = {
		{ "address", "Address" },         { "args", "Arguments" },
		{ "instruction", "Instruction" }, { "prompt", "Prompt" },
		{ "thoughts", "Thoughts" },       { "reply", "Reply" },
		{ "results", "Results" },         { "error", "Error" },
	};
	g_autofree char *title = kf_view_span_title(span);
	g_autofree char *figures = kf_view_span_figures(span);
	g_autofree char *heading = kf_text_excerpt(g_strchug(title), kf_view_width(stdout));

	printf("%s\nTook: %s\n", heading, figures);
	print_columns(span, labels, G_N_ELEMENTS(labels));
	kf_json_each(call, json_object_get(json_object_get(span, "turn"), "calls"))
		kf_view_value(stdout, 0, "Calls", json_object_get(call, "name"));
	kf_json_each(attachment, json_object_get(span, "attachments"))
		kf_view_value(stdout, 0, "Attached", json_object_get(attachment, "name"));
}

static bool print_attachment(kf_store *store, const json_t *span, const char *name, GError **error)
{
	kf_json_each(attachment, json_object_get(span, "attachments")) {
		if (!g_str_equal(kf_json_string(attachment, "name"), name))
			continue;

		g_autoptr(GBytes) content =
			kf_store_get_blob(store, kf_json_string(attachment, "blob"), error);
		if (!content)
			return false;

		const char *data = g_bytes_get_data(content, NULL);
		g_autofree char *safe = isatty(STDOUT_FILENO) ? kf_text_printable(data) : NULL;
		if (safe)
			fputs(safe, stdout);
		else
			fwrite(data, 1, g_bytes_get_size(content), stdout);
		return true;
	}
	return kf_fail(error, KF_ERROR_INPUT, "the span has no attachment '%s'", name);
}

static bool show_span(kf_store *store, const json_t *run, char **names, bool as_json,
		      GError **error)
{
	g_autoptr(json_t) span = kf_spans_find(store, kf_json_int(run, "number"), names[0], error);

	if (!span ||
	    json_object_set_new(span, "attachments", kf_spans_attachments(store, span, error)) < 0)
		return false;
	if (names[1])
		return print_attachment(store, span, names[1], error);
	if (as_json)
		kf_cli_print_json(span);
	else
		print_span(span);
	return true;
}

static kf_exit show(char ***argv)
{
	gboolean as_json = false;
	const GOptionEntry entries[] = {
		{ "json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print JSON", NULL },
		G_OPTION_ENTRY_NULL,
	};
	g_autoptr(GError) error = NULL;
	g_autoptr(GOptionContext) options = kf_cli_options(&command, entries);
	g_autoptr(kf_store) store = NULL;
	g_autoptr(json_t) run = NULL;

	if (!kf_cli_parse(options, argv, 1, 3, &error) || !(store = kf_store_open(&error)) ||
	    !(run = kf_runs_find(store, (*argv)[0], &error)))
		return kf_cli_fail(error);

	bool shown = (*argv)[1] ? show_span(store, run, *argv + 1, as_json, &error)
				: show_run(store, run, as_json, &error);
	return shown ? KF_EXIT_OK : kf_cli_fail(error);
}

static const kf_command command = {
	.name = "show",
	.operands = "RUN [SPAN [ATTACHMENT]]",
	.summary = "Show a run as a tree, one of its spans in full, or a file attached to that",
	.run = show,
};
KF_COMMAND(command);
