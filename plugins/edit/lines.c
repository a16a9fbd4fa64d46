#include "lines.h"

#include <stdlib.h>
#include <string.h>

#define BOM "\uFEFF"
#define MOST_SHOWN 60
#define WIDEST_SHOWN 200
#define NUMBER_WIDTH 4 /* of read-file's line numbers */

GArray *lines_split(const char *text, size_t size)
{
	GArray *lines = g_array_new(FALSE, FALSE, sizeof(line));

	for (const char *end = text + size; text < end;) {
		const char *feed = memchr(text, '\n', end - text);
		line next = { text, (feed ? feed : end) - text, feed != NULL };

		if (feed && next.length && feed[-1] == '\r') {
			next.length--;
			next.ending++;
		}
		g_array_append_val(lines, next);
		text += next.length + next.ending;
	}
	return lines;
}

size_t line_indent(const line *l)
{
	size_t length = 0;

	while (length < l->length && g_ascii_isspace(l->text[length]))
		length++;
	return length;
}

size_t line_bom_length(const line *l)
{
	return l->length >= strlen(BOM) && memcmp(l->text, BOM, strlen(BOM)) == 0 ? strlen(BOM) : 0;
}

bool line_is_blank(const line *l)
{
	size_t mark = line_bom_length(l);
	line rest = { l->text + mark, l->length - mark, l->ending };

	return line_indent(&rest) == rest.length;
}

/* Appends what counts of a line in a comparison. */
static void append_key(GString *keys, const line *l, match_mode mode)
{
	g_autofree char *valid = g_utf8_make_valid(l->text, l->length);
	const char *text = valid + line_bom_length(l);

	for (const char *c = text; *c; c++)
		if (mode == MATCH_EXACTLY || !g_ascii_isspace(*c))
			g_string_append_c(keys, *c);
}

/* The keys of LINES, each between two newlines. NUMBERS gets the index of each line used. */
static GString *join_keys(const GArray *lines, match_mode mode, GArray *numbers)
{
	GString *keys = g_string_new("\n");

	for (unsigned i = 0; i < lines->len; i++) {
		if (mode == MATCH_LOOSELY && line_is_blank(line_at(lines, i)))
			continue;
		append_key(keys, line_at(lines, i), mode);
		g_string_append_c(keys, '\n');
		g_array_append_val(numbers, i);
	}
	return keys;
}

GArray *lines_find(const GArray *file, const GArray *wanted, match_mode mode, unsigned most)
{
	GArray *places = g_array_new(FALSE, FALSE, sizeof(line_range));
	g_autoptr(GArray) in_file = g_array_new(FALSE, FALSE, sizeof(unsigned));
	g_autoptr(GArray) in_wanted = g_array_new(FALSE, FALSE, sizeof(unsigned));
	g_autoptr(GString) haystack = join_keys(file, mode, in_file);
	g_autoptr(GString) needle = join_keys(wanted, mode, in_wanted);
	const char *at = haystack->str, *end = at + haystack->len, *found;
	unsigned key = 0;

	while (in_wanted->len && places->len < most &&
	       (found = memmem(at, end - at, needle->str, needle->len))) {
		for (; at < found; at++)
			key += *at == '\n';

		unsigned first = g_array_index(in_file, unsigned, key);
		unsigned last = g_array_index(in_file, unsigned, key + in_wanted->len - 1);

		g_array_append_val(places, ((line_range){ first, last - first + 1 }));
		at++;
		key++;
	}
	return places;
}

static guint16 hash_trigram(const char *text)
{
	return ((guint8)text[0] * 251 + (guint8)text[1]) * 251 + (guint8)text[2];
}

/* Each run of three characters counts for a line if WANTED has it too, and a little against it if
 * not. */
static long likeness(const line *l, const bool *wanted, GString *key)
{
	long score = 0;

	append_key(g_string_truncate(key, 0), l, MATCH_LOOSELY);
	for (size_t i = 0; i + 3 <= key->len; i++)
		score += wanted[hash_trigram(key->str + i)] ? 8 : -1;
	return score;
}

line_range lines_nearest(const GArray *file, const GArray *wanted)
{
	g_autofree bool *trigrams = g_new0(bool, G_MAXUINT16 + 1);
	g_autofree long *scores = g_new(long, file->len);
	g_autoptr(GString) key = g_string_new(NULL);
	unsigned window = MIN(wanted->len, file->len);
	line_range nearest = { 0 };
	long sum = 0, best = 0;

	for (unsigned i = 0; i < wanted->len; i++) {
		append_key(g_string_truncate(key, 0), line_at(wanted, i), MATCH_LOOSELY);
		for (size_t j = 0; j + 3 <= key->len; j++)
			trigrams[hash_trigram(key->str + j)] = true;
	}
	for (unsigned i = 0; i < file->len; i++) {
		scores[i] = likeness(line_at(file, i), trigrams, key);
		sum += scores[i] - (i >= window ? scores[i - window] : 0);
		if (i + 1 >= window && sum > best) {
			best = sum;
			nearest = (line_range){ i + 1 - window, window };
		}
	}
	return nearest;
}

void lines_show(GString *out, const GArray *file, line_range range, unsigned context)
{
	unsigned first = range.first - MIN(range.first, context);
	unsigned end = MIN(file->len, range.first + range.count + context);

	for (unsigned i = first; i < MIN(end, first + MOST_SHOWN); i++) {
		const line *l = line_at(file, i);
		g_autofree char *text = g_utf8_make_valid(l->text, MIN(l->length, WIDEST_SHOWN));

		g_string_append_printf(out, "%*u:\t%s%s\n", NUMBER_WIDTH, i + 1, text,
				       l->length > WIDEST_SHOWN ? "..." : "");
	}
	if (end > first + MOST_SHOWN)
		g_string_append_printf(out, "... and %u more lines\n", end - first - MOST_SHOWN);
}

/* The length of the "  12:\t" that L starts with, or 0. */
static size_t number_length(const line *l, bool even_unpadded)
{
	size_t indent = line_indent(l), at = indent;

	while (at < l->length && g_ascii_isdigit(l->text[at]))
		at++;
	if (at == indent || at == l->length || l->text[at] != ':')
		return 0;
	/* In assembly, "1:\tnop" is a label. */
	if (!even_unpadded && (at < NUMBER_WIDTH || memchr(l->text, '\t', indent)))
		return 0;
	if (++at == l->length)
		return at;
	return l->text[at] == '\t' || (even_unpadded && l->text[at] == ' ') ? at + 1 : 0;
}

unsigned lines_strip_numbers(GArray *lines, bool even_unpadded)
{
	unsigned first = 0;

	for (unsigned i = 0; i < lines->len; i++) {
		line *l = line_at(lines, i);
		size_t length = number_length(l, even_unpadded);

		if (length && !first)
			first = MAX(1, strtoul(l->text, NULL, 10));
		l->text += length;
		l->length -= length;
	}
	return first;
}
