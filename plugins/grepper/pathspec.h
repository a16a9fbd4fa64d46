/* One pathspec, as git reads it: a file, a folder or a pattern, perhaps with magic. */
#pragma once

#include <glib.h>
#include <kflow/plugin.h>

typedef struct {
	char *pattern;
	size_t plain_length;   /* of the part before any wildcard */
	const char *plain_end; /* the part of the last name after any wildcard */
	bool folder_only;
	bool exclude, glob, icase, literal, top;
} pathspec;

/* A bad one is the caller's mistake. */
bool pathspec_parse(kflow_call *call, const char *text, pathspec *spec);
void pathspec_clear(pathspec *spec);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(pathspec, pathspec_clear)

bool pathspec_selects(const pathspec *spec, const char *file);
/* What the path of every selected file starts with. */
char *pathspec_start(const pathspec *spec);
