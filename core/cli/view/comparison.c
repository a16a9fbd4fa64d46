#include "cli/view/comparison.h"

#include <string.h>

#include "base/duration.h"
#include "base/text.h"
#include "cli/view/view.h"
#include "workspace/diff/hunks.h"

#define SHORT_DIFF_LINES 40
#define LABEL_WIDTH 6
#define RUN_WIDTH 24
#define FIGURE_WIDTH 9
#define WIDEST_STEP 60
#define FIGURES_WIDTH (3 * (FIGURE_WIDTH + 2))

static const char *const figures[][2] = {
	{ "time", "Time" },
	{ "tokens", "Tokens" },
	{ "cost", "Cost" },
};

/* SIGN is what goes before a figure that is not negative. */
static char *format_figure(const json_t *side, const char *name, const char *sign)
{
	double value = kf_json_number(side, name);
	g_autofree char *time = NULL;

	sign = value < 0 ? "-" : sign;
	if (g_str_equal(name, "tokens"))
		return g_strdup_printf("%s%.0f", sign, ABS(value));
	if (g_str_equal(name, "cost"))
		return g_strdup_printf("%s$%.4f", sign, ABS(value));
	time = kf_duration_format(ABS(kf_json_int(side, name)));
	return g_strconcat(sign, time, NULL);
}

/* Nothing, if it rounds to that. */
static char *format_delta(const json_t *pair, const char *name)
{
	char *text = format_figure(json_object_get(pair, "delta"), name, "+");

	if (!strpbrk(text, "123456789"))
		*text = '\0';
	return text;
}

static void print_total(const char *label, const char *old, const char *new, const char *delta)
{
	kf_line line = { .room = kf_view_width(stdout) };
	int width = MIN(RUN_WIDTH, (line.room - LABEL_WIDTH) / 3);

	kf_line_add_cell(&line, KF_BOLD, LABEL_WIDTH, label);
	kf_line_add_cell(&line, KF_PLAIN, width, old);
	kf_line_add_cell(&line, KF_PLAIN, width, new);
	kf_line_add(&line, KF_PLAIN, "%s", delta);
	putchar('\n');
}

static void print_totals(const json_t *comparison)
{
	static const char *const facts[][2] = {
		{ "id", "Run" },
		{ "flow", "Flow" },
		{ "status", "Status" },
	};
	const json_t *old = json_object_get(comparison, "old");
	const json_t *new = json_object_get(comparison, "new");

	for (size_t i = 0; i < G_N_ELEMENTS(facts); i++)
		print_total(facts[i][1], kf_json_string(old, facts[i][0]),
			    kf_json_string(new, facts[i][0]), "");
	for (size_t i = 0; i < G_N_ELEMENTS(figures); i++) {
		g_autofree char *before = format_figure(old, figures[i][0], "");
		g_autofree char *after = format_figure(new, figures[i][0], "");
		g_autofree char *delta = format_delta(comparison, figures[i][0]);

		print_total(figures[i][1], before, after, delta);
	}
}

/* VALUE may be NULL. */
static GBytes *as_lines(const json_t *value)
{
	char *text = NULL;
	size_t size = 0;
	FILE *out = open_memstream(&text, &size);
	g_autofree char *dumped = json_is_string(value) ? NULL : kf_json_dump(value);

	if (!out)
		g_error("out of memory");
	if (json_object_size(value) || json_array_size(value))
		kf_view_members(out, 0, value);
	else if (value)
		fprintf(out, "%s\n", dumped ?: json_string_value(value));
	fclose(out);
	return g_bytes_new_take(text, size);
}

static void print_hunks(const json_t *old_value, const json_t *new_value, bool in_full)
{
	g_autoptr(GBytes) old = as_lines(old_value);
	g_autoptr(GBytes) new = as_lines(new_value);
	g_autoptr(GString) hunks = g_string_new(NULL);
	g_autoptr(GError) error = NULL;

	if (!kf_hunks_print(hunks, old, new, NULL, &error))
		kf_warn("%s", error->message);

	g_auto(GStrv) lines = g_strsplit(hunks->str, "\n", in_full ? -1 : SHORT_DIFF_LINES + 1);
	char **line = lines;

	for (; *line && line[1]; line++)
		kf_view_hunk_line(stdout, 4, *line);
	if (*line && **line)
		kf_view_line(KF_DIM, "    ... --all shows the rest");
}

static void print_parting(const json_t *comparison, bool in_full)
{
	const json_t *first = json_object_get(comparison, "first_difference");
	const json_t *old = json_object_get(first, "old"), *new = json_object_get(first, "new");
	const char *field = kf_json_string(first, "field"), *side = old ? "old" : "new";
	g_autoptr(GString) text = g_string_new(NULL);

	if (json_is_null(first)) {
		kf_view_text(stdout, 0, "The runs have the same steps with the same results.");
		return;
	}

	bool is_one_sided = g_str_equal(field, "span");
	g_string_printf(text, "They part at %s (%s", kf_json_string(first, "address"),
			kf_json_string(first, "name"));
	if (is_one_sided)
		g_string_append_printf(text, "), which only %s has.",
				       kf_json_string(json_object_get(comparison, side), "id"));
	else
		g_string_append_printf(
			text,
			", spans %" JSON_INTEGER_FORMAT " and %" JSON_INTEGER_FORMAT "), in %s:",
			kf_json_int(first, "old_seq"), kf_json_int(first, "new_seq"), field);
	kf_view_text(stdout, 0, text->str);
	if (!is_one_sided)
		print_hunks(old, new, in_full);
}

static void print_outputs(const json_t *comparison, bool in_full)
{
	json_t *old = json_object_get(json_object_get(comparison, "old"), "outputs");
	json_t *new = json_object_get(json_object_get(comparison, "new"), "outputs");

	if (!old || !new)
		return;

	g_autoptr(json_t) both = json_copy(old);
	json_object_update_missing(both, new);
	kf_json_each_member(value, both) {
		const char *name = kf_json_key(value);

		if (json_equal(json_object_get(old, name), json_object_get(new, name)))
			continue;
		kf_view_line(KF_BOLD, "Output %s:", name);
		print_hunks(json_object_get(old, name), json_object_get(new, name), in_full);
	}
}

static bool is(const json_t *step, const char *change)
{
	return g_str_equal(kf_json_string(step, "change"), change);
}

static char *title_of(const json_t *step)
{
	const char *old = kf_json_string(json_object_get(step, "old"), "model");
	const char *new = kf_json_string(json_object_get(step, "new"), "model");
	const char *field = is(step, "changed") ? kf_json_string(step, "field") : NULL;
	g_autofree char *name = kf_view_span_title(step);
	GString *title = g_string_new(g_strchomp(name));

	if (field)
		g_string_append_printf(title, ": %s", field);
	if (old && new && !g_str_equal(old, new))
		g_string_append_printf(title, " (%s, then %s)", old, new);
	return g_string_free(title, FALSE);
}

static void print_step(const json_t *step, size_t room, int title_width)
{
	const char *mark = is(step, "added") ? "+" : is(step, "removed") ? "-" : "~";
	const char *style = *mark == '+' ? KF_GREEN : *mark == '-' ? KF_RED : KF_YELLOW;
	g_autofree char *title = title_of(step);
	g_autofree char *marked = g_strconcat(is(step, "same") ? " " : mark, " ", title, NULL);
	kf_line line = { .room = room };

	kf_line_add_cell(&line, is(step, "same") ? KF_PLAIN : style, title_width, marked);
	for (size_t i = 0; i < G_N_ELEMENTS(figures); i++) {
		g_autofree char *delta = format_delta(step, figures[i][0]);

		kf_line_add_cell(&line, KF_PLAIN, -FIGURE_WIDTH, delta);
	}
	putchar('\n');
}

static void print_steps(const json_t *steps, bool in_full)
{
	size_t room = kf_view_width(stdout);
	int title_width = CLAMP((int)room - FIGURES_WIDTH, RUN_WIDTH, WIDEST_STEP);
	json_int_t deepest = G_MAXINT64;
	kf_line line = { .room = room };

	kf_line_add_cell(&line, KF_BOLD, title_width, "Step");
	for (size_t i = 0; i < G_N_ELEMENTS(figures); i++)
		kf_line_add_cell(&line, KF_BOLD, -FIGURE_WIDTH, figures[i][1]);
	putchar('\n');
	kf_json_each(step, steps) {
		json_int_t nesting = kf_json_int(step, "nesting");

		if (nesting > deepest)
			continue;
		print_step(step, room, title_width);
		deepest = in_full || !nesting || is(step, "changed") ? G_MAXINT64 : nesting;
	}
}

void kf_view_comparison(const json_t *comparison, bool in_full)
{
	print_totals(comparison);
	putchar('\n');
	print_parting(comparison, in_full);
	print_outputs(comparison, in_full);
	putchar('\n');
	print_steps(json_object_get(comparison, "steps"), in_full);
}
