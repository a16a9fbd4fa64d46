/* The old lines of a file that a fix points at. */
#pragma once

#include <glib.h>

typedef struct {
	GArray *removed;    /* line numbers */
	GArray *neighbours; /* of the lines before and after what is only added */
} suspects;

/* DIFF is that of one file. Empty lines, lone braces, comments and #includes are no suspects. */
suspects suspects_in(const char *diff);
void suspects_clear(suspects *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(suspects, suspects_clear)
