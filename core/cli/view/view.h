/* Runs, spans and values as text for a terminal. All that is recorded is made printable. */
#pragma once

#include "cli/view/terminal.h"

/* Lines of text, wrapped to a known width. Diffs, code and logs are coloured on a terminal. */
void kf_view_text(FILE *out, unsigned indent, const char *text);
/* A line of a diff that is only to be read, and so is wrapped, with its mark on each piece. */
void kf_view_hunk_line(FILE *out, unsigned indent, const char *line);
/* "Name: value". Text of several lines, lists and objects go below the name, indented. */
void kf_view_value(FILE *out, unsigned indent, const char *name, const json_t *value);
/* The same for each member of an object or a list. */
void kf_view_members(FILE *out, unsigned indent, const json_t *whole);
/* "Name=value ..." with the short values first, and only the start of long ones. Not printable. */
char *kf_view_brief(const json_t *object);

/* "tool read-file File=...", indented by nesting. Not yet printable. */
char *kf_view_span_title(const json_t *span);
/* "1.2s, 2946 in, 44 out, 547 thinking, $0.0012". */
char *kf_view_span_figures(const json_t *span);
/* The title, the figures and any error on one line of at most WIDTH, as far as that can be. */
char *kf_view_span_line(const json_t *span, size_t width);

/* A time stamp from the store, in local time. */
char *kf_view_time(gint64 microseconds);
/* The colour of a run's status. */
const char *kf_view_status_style(const char *status);
