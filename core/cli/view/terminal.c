#include "cli/view/terminal.h"

#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/text.h"

#define WIDTH_OF_A_PIPE 160
#define NARROWEST 20
#define WIDEST 10000
#define TAB 8
#define GAP 2
#define ELLIPSIS "..."
#define RESET "\033[m"

size_t kf_view_known_width(FILE *out)
{
	guint64 columns = g_ascii_strtoull(g_getenv("COLUMNS") ?: "", NULL, 10);
	struct winsize size;

	if (!columns && ioctl(fileno(out), TIOCGWINSZ, &size) == 0)
		columns = size.ws_col;
	return columns ? CLAMP(columns, NARROWEST, WIDEST) : 0;
}

size_t kf_view_width(FILE *out)
{
	return kf_view_known_width(out) ?: WIDTH_OF_A_PIPE;
}

bool kf_view_is_live(FILE *out)
{
	return isatty(fileno(out)) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

bool kf_view_has_colour(FILE *out)
{
	static FILE *asked;
	static bool answer;

	if (out != asked) {
		asked = out;
		answer = kf_view_is_live(out) && !*(g_getenv("NO_COLOR") ?: "");
	}
	return answer;
}

static size_t columns_of(const char *at)
{
	if (!(*at & 0x80))
		return *at == '\t' ? TAB : 1;

	gunichar c = g_utf8_get_char(at);
	return g_unichar_iszerowidth(c) ? 0 : 1 + g_unichar_iswide(c);
}

size_t kf_view_columns(const char *printable)
{
	size_t columns = 0;

	for (const char *at = printable; *at; at = g_utf8_next_char(at))
		columns += columns_of(at);
	return columns;
}

const char *kf_view_reach(const char *printable, size_t width)
{
	const char *at = printable;

	for (; *at && columns_of(at) <= width; at = g_utf8_next_char(at))
		width -= columns_of(at);
	return at;
}

char *kf_view_fit(const char *text, size_t width)
{
	/* No character is narrower than nothing, but few are narrower than one column. */
	g_autofree char *line = kf_text_excerpt(text, 2 * width + strlen(ELLIPSIS));
	size_t dots = MIN(width, strlen(ELLIPSIS));

	if (!*kf_view_reach(line, width))
		return g_steal_pointer(&line);
	return g_strdup_printf("%.*s%.*s", (int)(kf_view_reach(line, width - dots) - line), line,
			       (int)dots, ELLIPSIS);
}

void kf_view_paint(FILE *out, const char *style, const char *printable, size_t size)
{
	bool is_painted = *style && size && kf_view_has_colour(out);

	if (is_painted)
		fputs(style, out);
	fwrite(printable, 1, size, out);
	if (is_painted)
		fputs(RESET, out);
}

static void add_text(kf_line *line, const char *style, const char *text)
{
	if (!*text || line->blanks >= line->room)
		return;

	g_autofree char *fitted = kf_view_fit(text, line->room - line->blanks);
	printf("%*s", (int)line->blanks, "");
	kf_view_paint(stdout, style, fitted, strlen(fitted));
	line->room -= line->blanks + kf_view_columns(fitted);
	line->blanks = 0;
}

void kf_line_add(kf_line *line, const char *style, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	g_autofree char *text = g_strdup_vprintf(format, args);
	va_end(args);
	add_text(line, style, text);
}

void kf_line_add_cell(kf_line *line, const char *style, int width, const char *text)
{
	g_autofree char *fitted = kf_view_fit(text, ABS(width));
	size_t padding = ABS(width) - kf_view_columns(fitted);

	line->blanks += width < 0 ? padding : 0;
	add_text(line, style, fitted);
	line->blanks += (width < 0 ? 0 : padding) + GAP;
}

void kf_view_line(const char *style, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	g_autofree char *text = g_strdup_vprintf(format, args);
	va_end(args);
	add_text(&(kf_line){ .room = kf_view_width(stdout) }, style, text);
	putchar('\n');
}

/* JSON escapes ESC, but not the C1 controls, which some terminals also obey. */
