#include "sandbox/vm/machine/console.h"

#include "base/util.h"

#define LINE_LIMIT 4096

struct kf_console {
	GPtrArray *patterns;
	GString *line, *head, *rest;
	guint64 cut_between, cut_after;
	size_t room_after; /* once there is a match */
	char *match;
	gint64 matched_at, heard_at;
};

kf_console *kf_console_new(const json_t *patterns, GError **error)
{
	g_autoptr(kf_console) console = g_new0(kf_console, 1);

	console->patterns = g_ptr_array_new_with_free_func((GDestroyNotify)g_regex_unref);
	console->line = g_string_new(NULL);
	console->head = g_string_new(NULL);
	console->rest = g_string_new(NULL);
	console->room_after = KF_CONSOLE_AFTER;
	console->heard_at = g_get_monotonic_time();
	kf_json_each(pattern, patterns) {
		GRegex *regex = g_regex_new(json_string_value(pattern),
					    G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, error);

		if (!regex) {
			kf_fail_as(error, KF_ERROR_MISTAKE);
			return NULL;
		}
		g_ptr_array_add(console->patterns, regex);
	}
	return g_steal_pointer(&console);
}

void kf_console_free(kf_console *console)
{
	if (!console)
		return;
	g_ptr_array_unref(console->patterns);
	g_string_free(console->line, TRUE);
	g_string_free(console->head, TRUE);
	g_string_free(console->rest, TRUE);
	g_free(console->match);
	g_free(console);
}

static void shorten(kf_console *console)
{
	if (console->rest->len <= KF_CONSOLE_BEFORE)
		return;

	size_t excess = console->rest->len - KF_CONSOLE_BEFORE;
	g_string_erase(console->rest, 0, excess);
	console->cut_between += excess;
}

static void keep(kf_console *console, const GString *line)
{
	if (console->match && (console->cut_after || line->len > console->room_after)) {
		console->cut_after += line->len;
		return;
	}
	g_string_append_len(console->head->len < KF_CONSOLE_HEAD ? console->head : console->rest,
			    line->str, line->len);
	if (console->match)
		console->room_after -= line->len;
	else if (console->rest->len > 2 * KF_CONSOLE_BEFORE)
		shorten(console);
}

static void look_at(kf_console *console, const char *line)
{
	kf_each(GRegex, pattern, console->patterns) {
		if (console->match || !g_regex_match(pattern, line, 0, NULL))
			continue;
		shorten(console);
		console->match = g_strchomp(g_strdup(line));
		console->matched_at = console->heard_at;
	}
}

static void end_line(kf_console *console)
{
	look_at(console, console->line->str);
	keep(console, console->line);
	g_string_truncate(console->line, 0);
}

void kf_console_add(kf_console *console, const char *bytes, size_t size)
{
	if (size)
		console->heard_at = g_get_monotonic_time();
	for (const char *at = bytes; at < bytes + size; at++) {
		if (*at && *at != '\r')
			g_string_append_c(console->line, *at);
		if (*at == '\n' || console->line->len == LINE_LIMIT)
			end_line(console);
	}
}

const char *kf_console_match(const kf_console *console)
{
	return console->match;
}

gint64 kf_console_matched_at(const kf_console *console)
{
	return console->matched_at;
}

gint64 kf_console_heard_at(const kf_console *console)
{
	return console->heard_at;
}

static void mark_gap(GString *text, guint64 size)
{
	if (size)
		g_string_append_printf(text, "[... %" G_GUINT64_FORMAT " bytes left out ...]\n",
				       size);
}

json_t *kf_console_finish(kf_console *console)
{
	if (console->line->len)
		end_line(console);
	if (!console->match)
		shorten(console);

	g_autoptr(GString) text = g_string_new(console->head->str);
	mark_gap(text, console->cut_between);
	g_string_append(text, console->rest->str);
	mark_gap(text, console->cut_after);
	return kf_json_text(text->str, text->len);
}
