/* Text for people: suggestions, and strings that are safe to print. */
#pragma once

#include <glib.h>

/* "; did you mean 'NAME'?" for the nearest of NAMES (char *), or "" if none is near. */
char *kf_text_suggest(const char *wrong, const GPtrArray *names);

/* Valid UTF-8 in which no control character but newline and tab can reach a terminal. */
char *kf_text_printable(const char *text);
/* The same on one line, cut with "..." to at most WIDTH characters. */
char *kf_text_excerpt(const char *text, size_t width);

/* 3 if TEXT starts with a UTF-8 byte order mark, else 0. */
size_t kf_text_bom_length(const char *text, size_t size);

/* Prints "kflow: MESSAGE" to standard error, made printable. */
void kf_warn(const char *format, ...) G_GNUC_PRINTF(1, 2);
