#pragma once

#include "lib/crash/pattern.h"
#include "lib/each.h"
#include "lib/fields.h"
#include "lib/series/series.h"

extern const kflow_tool read_tool, checks_tool, listing_tool, merge_tool;
extern const kflow_field point_fields[];

/* Where a point is: LINE of FILE, as the patch of the number PART leaves it. Each may be empty. */
typedef struct {
	const char *file;
	unsigned line, part;
} place;

json_t *point_new(const char *category, const char *text, place at, const char *source);
