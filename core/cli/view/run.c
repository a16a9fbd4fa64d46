#include "cli/view/run.h"

#include <string.h>
#include <unistd.h>

#include "base/duration.h"
#include "cli/view/view.h"
#include "trajectory/outline.h"

#define SEQ_WIDTH 5
#define SHORT_TREE 200
#define NARROWEST_TITLE 24

static void print_text(const char *label, const char *text)
{
	g_autoptr(json_t) value = kf_json_text(text, -1);

	if (json_string_length(value))
		kf_view_value(stdout, 0, label, value);
}

static void print_column(const json_t *row, const char *column, const char *label)
{
	const json_t *value = json_object_get(row, column);

	if (json_string_length(value) || json_object_size(value) || json_array_size(value))
		kf_view_value(stdout, 0, label, value);
}

void kf_view_run_head(const json_t *run)
{
	g_autofree char *started = kf_view_time(kf_json_int(run, "started"));

	print_column(run, "id", "Run");
	print_column(run, "flow", "Flow");
	print_column(run, "subject", "Subject");
	print_text("Started", started);
}

static void print_failure(const json_t *run, const json_t *outline)
{
	bool recovered;
	const json_t *span = kf_outline_failure(outline, kf_json_string(run, "status"), &recovered);

	if (!span)
		return;

	g_autofree char *place =
		g_strdup_printf("span %" JSON_INTEGER_FORMAT ", %s; see 'kflow show %s --failure'",
				kf_json_int(span, "seq"), kf_json_string(span, "address"),
				kf_json_string(run, "id"));
	print_text(recovered ? "Went on after" : "Stopped at", place);
}

void kf_view_run_foot(const json_t *run, const json_t *outline)
{
	g_autofree char *time = kf_duration_format(kf_json_int(run, "active"));
	g_autofree char *cost = g_strdup_printf("$%.4f", kf_json_number(run, "cost"));

	print_column(run, "status", "Status");
	print_text("Time", time);
	kf_view_value(stdout, 0, "Tokens", json_object_get(run, "tokens"));
	if (kf_json_number(run, "cost") > 0)
		print_text("Cost", cost);
	print_column(run, "error", "Error");
	print_failure(run, outline);
	print_column(run, "outputs", "Outputs");
}

static char *notes_on(const json_t *span, bool is_folded)
{
	g_autofree char *figures = kf_view_span_figures(span);
	json_int_t errors = kf_json_int(span, "total_errors") - !!json_object_get(span, "error");
	GString *notes = g_string_new(NULL);

	g_string_printf(notes, "  (%s)", figures);
	if (is_folded && kf_json_int(span, "descendants")) {
		g_string_append_printf(notes, " +%" JSON_INTEGER_FORMAT " inside",
				       kf_json_int(span, "descendants"));
		if (errors)
			g_string_append_printf(notes, ", %" JSON_INTEGER_FORMAT " failed", errors);
	}
	if (kf_json_string(span, "attached"))
		g_string_append_printf(notes, " [%s]", kf_json_string(span, "attached"));
	return g_string_free(notes, FALSE);
}

void kf_view_tree_line(const json_t *span, bool is_folded, size_t width)
{
	const char *error = kf_json_string(span, "error");
	g_autofree char *title = kf_view_span_title(span);
	g_autofree char *notes = notes_on(span, is_folded);
	kf_line line = { .room = width };

	kf_line_add(&line, KF_DIM, "%*" JSON_INTEGER_FORMAT " ", SEQ_WIDTH,
		    kf_json_int(span, "seq"));

	size_t share = error ? line.room / 2 : line.room;
	size_t least = NARROWEST_TITLE + strspn(title, " ");
	g_autofree char *short_title =
		kf_view_fit(title, MAX(share - MIN(share, strlen(notes)), least));
	const char *style = kf_json_int(span, "descendants") ? KF_BOLD : KF_PLAIN;

	kf_line_add(&line, error ? KF_RED : style, "%s", short_title);
	kf_line_add(&line, KF_DIM, "%s", notes);
	if (error)
		kf_line_add(&line, KF_RED, "  error: %s", error);
	putchar('\n');
}

static size_t end_of(const json_t *outline, size_t at)
{
	return at + 1 + kf_json_int(json_array_get(outline, at), "descendants");
}

static size_t count_lines(const json_t *outline, size_t at, int depth)
{
	size_t count = 1;

	for (size_t i = at + 1; depth && i < end_of(outline, at); i = end_of(outline, i))
		count += count_lines(outline, i, depth - 1);
	return count;
}

static int depth_that_fits(const json_t *outline, size_t top)
{
	int depth = 1;

	if (!isatty(STDOUT_FILENO) || end_of(outline, top) - top <= SHORT_TREE)
		return G_MAXINT;
	while (count_lines(outline, top, depth + 1) <= SHORT_TREE)
		depth++;
	return depth;
}

/* OPEN is the index of the span that shows at any depth. */
static void print_branch(const json_t *outline, size_t at, int depth, size_t open, size_t width)
{
	kf_view_tree_line(json_array_get(outline, at), depth <= 0, width);
	for (size_t i = at + 1; i < end_of(outline, at); i = end_of(outline, i))
		if (depth > 0 || (i <= open && open < end_of(outline, i)))
			print_branch(outline, i, depth - 1, open, width);
}

void kf_view_tree(const json_t *outline, size_t top, int depth, const json_t *open)
{
	int shown = depth < 0 ? depth_that_fits(outline, top) : depth;
	size_t open_at = 0;

	while (open_at < json_array_size(outline) &&
	       (depth >= 0 || json_array_get(outline, open_at) != open))
		open_at++;
	print_branch(outline, top, shown, open_at, kf_view_width(stdout));
	if (depth < 0 && shown != G_MAXINT)
		kf_view_line(KF_DIM, "Folded at --depth %d. Name a span to see inside it.", shown);
}

void kf_view_span(const json_t *span)
{
	static const char *const labels[][2] = {
		{ "args", "Arguments" }, { "instruction", "Instruction" },
		{ "prompt", "Prompt" },  { "thoughts", "Thoughts" },
		{ "reply", "Reply" },    { "results", "Results" },
	};
	g_autofree char *figures = kf_view_span_figures(span);

	kf_view_line(KF_BOLD, "Span %" JSON_INTEGER_FORMAT ": %s %s", kf_json_int(span, "seq"),
		     kf_json_string(span, "type"), kf_json_string(span, "name"));
	print_column(span, "address", "Address");
	print_column(span, "model", "Model");
	print_text("Took", figures);
	for (size_t i = 0; i < G_N_ELEMENTS(labels); i++)
		print_column(span, labels[i][0], labels[i][1]);
	kf_json_each(call, json_object_get(json_object_get(span, "turn"), "calls"))
		print_column(call, "name", "Calls");
	kf_json_each(attachment, json_object_get(span, "attachments"))
		print_column(attachment, "name", "Attached");
	print_column(span, "error", "Error");
}
