/* The kernel's MAINTAINERS file. Its head explains the letters. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
	char letter;
	const char *value;
} entry;

typedef struct {
	const char *title;
	GArray *entries;
} section;

/* Cuts TEXT into strings, which the sections point into. */
GPtrArray *sections_parse(char *text);

typedef struct {
	bool (*is_folder)(const char *path, void *data);
	void *data;
} tree_facts;

#define NO_MATCH (-2)

/* How closely the section names PATH, which ends in a slash if it is a folder's. Or NO_MATCH. */
int section_depth(const section *self, const char *path, const tree_facts *tree);
/* Whether a line of TEXT has one of its keywords. */
bool section_has_keyword(const section *self, const char *text);
