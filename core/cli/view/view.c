#include "cli/view/view.h"

#include <string.h>

#include "base/duration.h"
#include "base/text.h"

#define NARROWEST_TITLE 30
#define SHORT_LIST 72
#define SHORT_VALUE 24
#define BRIEF_VALUE 100
#define INDENT 4

/* A value's text if it can stand beside its name: as JSON only where that needs no escapes. */
static char *as_one_line(const json_t *value)
{
	if (json_is_string(value))
		return strchr(json_string_value(value), '\n')
			       ? NULL
			       : kf_text_printable(json_string_value(value));
	if (json_object_size(value) || json_array_size(value) > SHORT_LIST)
		return NULL;

	g_autofree char *dumped = kf_json_dump(value);
	return strlen(dumped) > SHORT_LIST || strpbrk(dumped + 1, "\\{")
		       ? NULL
		       : kf_text_printable(dumped);
}

void kf_view_value(FILE *out, unsigned indent, const char *name, const json_t *value)
{
	g_autofree char *line = as_one_line(value);
	g_autofree char *label = kf_view_fit(name, SHORT_LIST);
	size_t width = kf_view_known_width(out) ?: G_MAXSIZE;

	fprintf(out, "%*s", indent, "");
	kf_view_paint(out, KF_BOLD, label, strlen(label));
	if (line &&
	    indent + kf_view_columns(label) + strlen(": ") + kf_view_columns(line) <= width) {
		fprintf(out, ":%s%s\n", *line ? " " : "", line);
		return;
	}

	fputs(":\n", out);
	if (line || json_is_string(value)) {
		kf_view_text(out, indent + INDENT, line ?: json_string_value(value));
		return;
	}
	kf_view_members(out, indent + INDENT, value);
}

void kf_view_members(FILE *out, unsigned indent, const json_t *whole)
{
	kf_json_each_member(value, whole)
		kf_view_value(out, indent, kf_json_key(value), value);
	for (size_t i = 0; i < json_array_size(whole); i++) {
		g_autofree char *number = g_strdup_printf("%zu", i + 1);

		kf_view_value(out, indent, number, json_array_get(whole, i));
	}
}

char *kf_view_brief(const json_t *object)
{
	GString *short_ones = g_string_new(NULL);
	g_autoptr(GString) long_ones = g_string_new(NULL);

	kf_json_each_member(value, object) {
		g_autofree char *dumped = json_is_string(value) ? NULL : kf_json_dump(value);
		const char *text = dumped ?: json_string_value(value);
		size_t size = strnlen(text, BRIEF_VALUE);

		while ((text[size] & 0xc0) == 0x80)
			size--;
		if (size && !(json_is_array(value) && !json_array_size(value)))
			g_string_append_printf(size > SHORT_VALUE ? long_ones : short_ones,
					       "%s=%.*s%s ", kf_json_key(value), (int)size, text,
					       text[size] ? "..." : "");
	}
	g_string_append(short_ones, long_ones->str);
	return g_strchomp(g_string_free(short_ones, FALSE));
}

char *kf_view_span_title(const json_t *span)
{
	const char *type = kf_json_string(span, "type"), *name = kf_json_string(span, "name");
	g_autofree char *args = NULL;
	const char *detail = kf_json_string(span, "model");

	/* The arguments of flows and actions tend to be whole reports and configs. */
	if (g_str_equal(type, "tool") || g_str_equal(name, "If"))
		detail = kf_json_string(span, "args_brief")
				 ?: (args = kf_view_brief(json_object_get(span, "args")));
	return g_strdup_printf("%*s%s %s%s%s", (int)kf_json_int(span, "nesting") * 2, "", type,
			       name, detail && *detail ? " " : "", detail ?: "");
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
	double cost = MAX(kf_json_number(span, "cost"), kf_json_number(span, "total_cost"));
	GString *text = g_string_new(time);

	for (size_t i = 0; i < G_N_ELEMENTS(counts); i++)
		if (kf_json_int(span, counts[i][0]))
			g_string_append_printf(text, ", %" JSON_INTEGER_FORMAT " %s",
					       kf_json_int(span, counts[i][0]), counts[i][1]);
	if (!kf_json_int(span, "input_tokens") && kf_json_int(span, "total_tokens"))
		g_string_append_printf(text, ", %" JSON_INTEGER_FORMAT " tokens",
				       kf_json_int(span, "total_tokens"));
	if (cost > 0)
		g_string_append_printf(text, ", $%.4f", cost);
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
	g_autofree char *short_title =
		kf_view_fit(title, MAX(room, NARROWEST_TITLE + kf_json_int(span, "nesting") * 2));
	g_autofree char *line = g_strdup_printf("%s  (%s)%s%s", short_title, figures,
						error ? "  error: " : "", error ?: "");

	return kf_view_fit(line, width);
}

char *kf_view_time(gint64 microseconds)
{
	g_autoptr(GDateTime) time = g_date_time_new_from_unix_local(microseconds / G_USEC_PER_SEC);

	return time ? g_date_time_format(time, "%Y-%m-%d %H:%M:%S") : g_strdup("?");
}

const char *kf_view_status_style(const char *status)
{
	if (g_str_equal(status, "finished"))
		return KF_GREEN;
	if (g_str_equal(status, "running"))
		return KF_CYAN;
	return g_str_equal(status, "failed") ? KF_RED : KF_YELLOW;
}
