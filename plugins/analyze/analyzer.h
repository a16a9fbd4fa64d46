/* The one interface of the files in analyzers/. plugin.c lists them. */
#pragma once

#include "lib/tables/section.h"
#include "sample.h"
#include "study.h"

typedef struct {
	const char *name;
	const char *title;
	const char *about; /* one line on what is counted */
	/* Adds facts and tables about all bugs. */
	void (*summarise)(const study *all, section *out);
	/* What it finds of one bug, or NULL. */
	json_t *(*describe)(const study *all, const bug *one);
} analyzer;

/* A group of bugs, and what most tables say of one. */
typedef struct {
	unsigned bugs;
	sample lines, files, days;
} group;

void group_add(group *members, const bug *one);
void group_clear(group *members);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(group, group_clear)

/* A table whose first column is headed LABEL, and a row of it. An empty group gets none. */
table *group_table(section *out, const char *name, const char *caption, const char *label);
void group_row(table *rows, const char *label, group *members, unsigned total);

/* The name of a bug type. The one after the last is "other". */
const char *type_name(const study *all, unsigned index);
