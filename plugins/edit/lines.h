/* Text as lines, and finding one run of lines in another. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
	const char *text; /* in the caller's buffer, which may hold any bytes */
	size_t length;    /* without the line ending */
	size_t ending;    /* 0 at the end of the text, 1 for LF, 2 for CRLF */
} line;

typedef struct {
	unsigned first, count;
} line_range;

typedef enum {
	MATCH_EXACTLY,
	MATCH_LOOSELY
} match_mode;

/* An array of line. */
GArray *lines_split(const char *text, size_t size);

static inline line *line_at(const GArray *lines, unsigned index)
{
	return &g_array_index(lines, line, index);
}

size_t line_indent(const line *l);
/* Of the byte order mark that L starts with, or 0. */
size_t line_bom_length(const line *l);
/* A byte order mark does not count, as in a match. */
bool line_is_blank(const line *l);

/*
 * The first MOST line_ranges of FILE that match WANTED. A loose match ignores all white space and
 * blank lines. Bytes that are not UTF-8 match U+FFFD, which is how the read tools show them.
 */
GArray *lines_find(const GArray *file, const GArray *wanted, match_mode mode, unsigned most);
/* The lines of FILE that are most like WANTED; none if nothing is. */
line_range lines_nearest(const GArray *file, const GArray *wanted);

/* Appends RANGE and CONTEXT lines on each side, numbered as by read-file. */
void lines_show(GString *out, const GArray *file, line_range range, unsigned context);
/* Takes read-file's numbers off LINES. Returns the first number, or 0 if there were none. */
unsigned lines_strip_numbers(GArray *lines, bool even_unpadded);

/* FILE with the lines at PLACE, which matched CURRENT, replaced by REPLACEMENT. */
GString *lines_replace(const GArray *file, line_range place, const GArray *current,
		       const GArray *replacement);
