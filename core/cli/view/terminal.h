/* Width and colour. All that is recorded is made printable on its way through here. */
#pragma once

#include <stdio.h>

#include "base/json.h"

#define KF_PLAIN ""
#define KF_BOLD "\033[1m"
#define KF_DIM "\033[2m"
#define KF_RED "\033[31m"
#define KF_GREEN "\033[32m"
#define KF_YELLOW "\033[33m"
#define KF_BLUE "\033[34m"
#define KF_CYAN "\033[36m"
#define KF_MARKED "\033[1;33m"
#define KF_CLEAR_LINE "\r\033[K"

/* $COLUMNS, or the columns of the terminal behind OUT, or 0. */
size_t kf_view_known_width(FILE *out);
/* The same, or a generous number. */
size_t kf_view_width(FILE *out);
/* Whether OUT is a terminal on which a line can be redrawn. */
bool kf_view_is_live(FILE *out);
/* Whether it is that, and NO_COLOR is not set. */
bool kf_view_has_colour(FILE *out);

/* The columns that printable text takes. */
size_t kf_view_columns(const char *printable);
/* The end of as much printable text as fits in WIDTH columns. */
const char *kf_view_reach(const char *printable, size_t width);
/* TEXT made printable and one line, cut with "..." to WIDTH columns. */
char *kf_view_fit(const char *text, size_t width);

/* Prints SIZE bytes of printable text in STYLE. */
void kf_view_paint(FILE *out, const char *style, const char *printable, size_t size);

/* A line of standard output, written in pieces and cut where ROOM, in columns, runs out. */
typedef struct {
	size_t room;
	size_t blanks; /* held back, so that no line ends in them */
} kf_line;

void kf_line_add(kf_line *line, const char *style, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* Adds TEXT cut or padded to WIDTH, flush right if that is negative, and a gap. */
void kf_line_add_cell(kf_line *line, const char *style, int width, const char *text);
/* A whole line. */
void kf_view_line(const char *style, const char *format, ...) G_GNUC_PRINTF(2, 3);
