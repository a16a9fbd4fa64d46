#pragma once

#include "lib/crash/pattern.h"
#include "lib/each.h"
#include "lib/series/series.h"

#define TEXTS (KFLOW_STRING | KFLOW_LIST)
#define OBJECTS (KFLOW_OBJECT | KFLOW_LIST)

extern const kflow_tool read_tool, checks_tool, listing_tool, merge_tool;
extern const kflow_field point_fields[];

static inline json_t *json_text(const char *text)
{
	return kflow_text(text, strlen(text));
}

/* Where a point is: LINE of FILE, as the patch of the number PART leaves it. Each may be empty. */
typedef struct {
	const char *file;
	unsigned line, part;
} place;

json_t *point_new(const char *category, const char *text, place at, const char *source);
