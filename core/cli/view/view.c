#include "cli/view/view.h"

#include <string.h>
#include <sys/ioctl.h>

#include "base/duration.h"
#include "base/text.h"

#define WIDTH_OF_A_PIPE 160
#define NARROWEST_TITLE 30
#define SHORT_LIST 72

size_t kf_view_width(FILE *out)
{
	struct winsize size;

	return ioctl(fileno(out), TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col
									     : WIDTH_OF_A_PIPE;
}

static void print_block(FILE *out, unsigned indent, const char *text)
{
	g_autofree char *safe = kf_text_printable(text);

	for (const char *line = safe, *end; *line; line = *end ? end + 1 : end) {
		end = strchrnul(line, '\n');
		fprintf(out, "%*s%.*s\n", end > line ? indent : 0, "", (int)(end - line), line);
	}
}

void kf_view_value(FILE *out, unsigned indent, const char *name, const json_t *value)
{
	g_autofree char *dumped = json_is_string(value) ? NULL : kf_json_dump(value);
	const char *text = dumped ?: json_string_value(value);
	g_autofree char *label = kf_text_excerpt(name, SHORT_LIST);
	bool is_long = dumped ? strlen(dumped) > SHORT_LIST || json_object_size(value)
			      : !!strchr(text, '\n');

	if (!is_long) {
		g_autofree char *safe = kf_text_printable(text);

		fprintf(out, "%*s%s:%s%s\n", indent, "", label, *safe ? " " : "", safe);
		return;
	}

	fprintf(out, "%*s%s:\n", indent, "", label);
	if (json_is_string(value))
		print_block(out, indent + 4, text);
	kf_view_members(out, indent + 4, value);
	for (size_t i = 0; i < json_array_size(value); i++) {
		g_autofree char *number = g_strdup_printf("%zu", i + 1);

		kf_view_value(out, indent + 4, number, json_array_get(value, i));
	}
}

void kf_view_members(FILE *out, unsigned indent, const json_t *object)
{
	kf_json_each_member(value, object)
		kf_view_value(out, indent, kf_json_key(value), value);
}

char *kf_view_span_title(const json_t *span)
{
	const char *type = kf_json_string(span, "type"), *name = kf_json_string(span, "name");
	g_autofree char *args = NULL;
	const char *detail = kf_json_string(span, "model");

	/* The arguments of flows and actions tend to be whole reports and configs. */
	if (g_str_equal(type, "tool") || g_str_equal(name, "If"))
		detail = kf_json_string(span, "args_excerpt")
				 ?: (args = kf_json_dump(json_object_get(span, "args")));
	return g_strdup_printf("%*s%s %s%s%s", (int)kf_json_int(span, "nesting") * 2, "", type,
			       name, detail ? " " : "", detail ?: "");
}

char *kf_view_span_figures(const json_t *span)
{
	static const char *const counts[][2] = {
		{ "input_tokens", "in" },
		{ "cached_tokens", "cached" },
		{ "output_tokens", "out" },
		{ "thinking_tokens", "thinking" },
	};
	g_autofree char *time = json_object_get(span, "finished")
					? kf_duration_format(kf_json_int(span, "finished") -
							     kf_json_int(span, "started"))
					: g_strdup("unfinished");
	GString *text = g_string_new(time);

	for (size_t i = 0; i < G_N_ELEMENTS(counts); i++)
		if (kf_json_int(span, counts[i][0]))
			g_string_append_printf(text, ", %" JSON_INTEGER_FORMAT " %s",
					       kf_json_int(span, counts[i][0]), counts[i][1]);
	if (kf_json_number(span, "cost") > 0)
		g_string_append_printf(text, ", $%.4f", kf_json_number(span, "cost"));
	if (kf_json_string(span, "sandbox"))
		g_string_append_printf(text, ", %s", kf_json_string(span, "sandbox"));
	return g_string_free(text, FALSE);
}

char *kf_view_span_line(const json_t *span, size_t width)
{
	const char *error = kf_json_string(span, "error");
	g_autofree char *title = kf_view_span_title(span);
	g_autofree char *figures = kf_view_span_figures(span);
	ptrdiff_t room = (ptrdiff_t)(error ? width / 2 : width) - (ptrdiff_t)strlen(figures) -
			 (ptrdiff_t)strlen("  ()");
	g_autofree char *short_title = kf_text_excerpt(
		title, MAX(room, NARROWEST_TITLE + kf_json_int(span, "nesting") * 2));
	g_autofree char *line = g_strdup_printf("%s  (%s)%s%s", short_title, figures,
						error ? "  error: " : "", error ?: "");

	return kf_text_excerpt(line, MAX(width, 2 * NARROWEST_TITLE));
}

char *kf_view_time(gint64 microseconds)
{
	g_autoptr(GDateTime) time = g_date_time_new_from_unix_local(microseconds / G_USEC_PER_SEC);

	return time ? g_date_time_format(time, "%Y-%m-%d %H:%M:%S") : g_strdup("?");
}
