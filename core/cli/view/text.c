/* Recorded text of many lines: diffs, code, logs and prose. */
#include <string.h>

#include "base/text.h"
#include "cli/view/view.h"

#define NARROWEST_TEXT 12

enum pattern {
	GUTTER,
	ALARM,
	CODE,
	KEYWORD
};

static const GRegex *compiled(enum pattern pattern)
{
	static const char *const sources[] = {
		/* A time stamp in a log, a line's number, or a place as grep gives it. */
		[GUTTER] =
			"^(\\[ *\\d+\\.\\d+\\](\\[ *[TC]\\d+\\])?|\\s*\\d+[:\\t]|[\\w./-]+[:=-]\\d+[:=-])",
		[ALARM] =
			"\\b(BUG|WARNING|ERROR|[Ee]rror|[Ww]arning|Oops|panic|fault)( -|[:,]| at )",
		[CODE] =
			"[;{}]\\s*$|^\\s*(#\\s*(include|define|if|endif)|(if|for|while|switch) \\()",
		[KEYWORD] =
			"#\\s*[a-z]+|\\b(break|case|const|continue|default|do|else|enum|for|goto|if|"
			"return|sizeof|static|struct|switch|typedef|union|while)\\b",
	};
	static GRegex *patterns[G_N_ELEMENTS(sources)];

	if (!patterns[pattern])
		patterns[pattern] =
			g_regex_new(sources[pattern], G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);
	return patterns[pattern];
}

static bool find(enum pattern pattern, const char *line, int *start, int *end)
{
	g_autoptr(GMatchInfo) match = NULL;

	return g_regex_match(compiled(pattern), line, 0, &match) &&
	       g_match_info_fetch_pos(match, 0, start, end);
}

static void paint_code(FILE *out, const char *line)
{
	int start, end;

	for (; find(KEYWORD, line, &start, &end); line += end) {
		fwrite(line, 1, start, out);
		kf_view_paint(out, KF_BLUE, line + start, end - start);
	}
	fputs(line, out);
}

static void paint_line(FILE *out, const char *style, const char *line)
{
	int gutter = 0;

	if (*style || !kf_view_has_colour(out)) {
		kf_view_paint(out, style, line, strlen(line));
		return;
	}
	if (find(GUTTER, line, NULL, &gutter))
		kf_view_paint(out, KF_DIM, line, gutter);
	line += gutter;
	if (find(CODE, line, NULL, NULL))
		paint_code(out, line);
	else
		kf_view_paint(out, find(ALARM, line, NULL, NULL) ? KF_RED : KF_PLAIN, line,
			      strlen(line));
}

/* The style of a line of a diff, or NULL for another line. NEXT is the text after it. */
static const char *diff_style(const char *line, const char *next, bool in_diff)
{
	if (g_str_has_prefix(line, "diff -") ||
	    (g_str_has_prefix(line, "--- ") && strncmp(next, "+++ ", 4) == 0))
		return KF_BOLD;
	if (g_str_has_prefix(line, "@@ -"))
		return KF_CYAN;
	if (!in_diff || g_str_equal(line, "-- "))
		return NULL;
	if (g_str_has_prefix(line, "+++ ") || g_str_has_prefix(line, "index "))
		return KF_BOLD;
	if (*line == '+' || *line == '-')
		return *line == '+' ? KF_GREEN : KF_RED;
	return strchr(" \\", *line) ? KF_PLAIN : NULL;
}

/* Where to break a line: at the last blank that fits, or else in a word. */
static const char *break_of(const char *line, size_t width)
{
	const char *end = kf_view_reach(line, width);

	for (const char *at = end; *end && at > line + 1; at--)
		if (*at == ' ' && at[-1] != ' ')
			return at;
	return end;
}

static void print_wrapped(FILE *out, unsigned indent, const char *line, size_t width)
{
	do {
		const char *end = break_of(line, width);
		g_autofree char *piece = g_strndup(line, end - line);

		fprintf(out, "%*s", *piece ? indent : 0, "");
		paint_line(out, KF_PLAIN, piece);
		fputc('\n', out);
		line = end + (*end == ' ');
	} while (*line);
}

static size_t width_after(FILE *out, unsigned indent)
{
	size_t known = kf_view_known_width(out);

	return known ? MAX(known, indent + NARROWEST_TEXT) - indent : G_MAXSIZE;
}

void kf_view_hunk_line(FILE *out, unsigned indent, const char *line)
{
	g_autofree char *safe = kf_text_printable(line);
	const char *style = diff_style(safe, "", true) ?: KF_PLAIN, *rest = safe + (*safe != '\0');

	do {
		const char *end = break_of(rest, width_after(out, indent + 1));

		fprintf(out, "%*s", indent, "");
		kf_view_paint(out, style, safe, *safe != '\0');
		kf_view_paint(out, style, rest, end - rest);
		fputc('\n', out);
		rest = end;
	} while (*rest);
}

void kf_view_text(FILE *out, unsigned indent, const char *text)
{
	g_autofree char *safe = kf_text_printable(text);
	size_t width = width_after(out, indent);
	const char *style = NULL;

	for (char *line = safe, *next; *line; line = next) {
		char *end = strchrnul(line, '\n');

		next = *end ? end + 1 : end;
		*end = '\0';
		/* A diff's lines stay whole, so that it can be copied. */
		if ((style = diff_style(line, next, style))) {
			fprintf(out, "%*s", *line ? indent : 0, "");
			kf_view_paint(out, style, line, end - line);
			fputc('\n', out);
		} else {
			print_wrapped(out, indent, line, width);
		}
	}
}
