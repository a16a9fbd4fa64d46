#include "base/text.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "base/util.h"

#define LONGEST_NAME 128

/* Levenshtein's distance, blind to letter case. */
static size_t distance(const char *a, const char *b)
{
	size_t row[LONGEST_NAME + 1];
	size_t length = strnlen(b, LONGEST_NAME);

	for (size_t j = 0; j <= length; j++)
		row[j] = j;
	for (size_t i = 0; a[i] && i < LONGEST_NAME; i++) {
		size_t diagonal = row[0]++;

		for (size_t j = 1; j <= length; j++) {
			bool same = g_ascii_tolower(a[i]) == g_ascii_tolower(b[j - 1]);
			size_t replace = diagonal + !same;

			diagonal = row[j];
			row[j] = MIN(replace, MIN(row[j], row[j - 1]) + 1);
		}
	}
	return row[length];
}

char *kf_text_suggest(const char *wrong, const GPtrArray *names)
{
	size_t too_far = MAX(2, strlen(wrong) / 3) + 1;
	size_t best = too_far;
	const char *nearest = NULL;

	kf_each(const char, name, names) {
		size_t edits = distance(wrong, name);

		if (edits >= too_far && strlen(wrong) >= 3 && strstr(name, wrong))
			edits = too_far - 1;
		if (edits < best) {
			best = edits;
			nearest = name;
		}
	}
	return nearest ? g_strdup_printf("; did you mean '%s'?", nearest) : g_strdup("");
}

static bool reorders_text(gunichar c)
{
	return (c >= 0x202a && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
}

char *kf_text_printable(const char *text)
{
	g_autofree char *valid = g_utf8_make_valid(text, -1);
	GString *safe = g_string_sized_new(strlen(valid));

	for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
		gunichar c = g_utf8_get_char(at);

		if (c == '\r' && at[1] == '\n')
			continue;
		if (reorders_text(c))
			g_string_append_printf(safe, "\\u%04x", c);
		else if (g_unichar_iscntrl(c) && c != '\n' && c != '\t')
			g_string_append_printf(safe, "\\x%02x", c);
		else
			g_string_append_unichar(safe, c);
	}
	return g_string_free(safe, FALSE);
}

char *kf_text_excerpt(const char *text, size_t width)
{
	static const char ellipsis[] = "...";
	/* No character is longer than four bytes, so the rest cannot show. */
	g_autofree char *start = g_strndup(text, MIN(strlen(text), (width + 1) * 4));
	char *line = g_strdelimit(kf_text_printable(start), "\n\t", ' ');

	if (width >= strlen(ellipsis) && (size_t)g_utf8_strlen(line, -1) > width)
		memcpy(g_utf8_offset_to_pointer(line, width - strlen(ellipsis)), ellipsis,
		       sizeof(ellipsis));
	return line;
}

size_t kf_text_bom_length(const char *text, size_t size)
{
	return size >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
}

void kf_warn(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	g_autofree char *message = g_strdup_vprintf(format, args);
	va_end(args);

	g_autofree char *safe = kf_text_printable(message);
	fprintf(stderr, "kflow: %s\n", safe);
}
