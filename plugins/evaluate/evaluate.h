#pragma once

#include "lib/each.h"
#include "lib/fields.h"

extern const kflow_tool plan_tool, case_tool, score_tool, ranking_tool, report_tool;

/* score.c. The lines that a diff, perhaps in a mail, adds and removes. */
char *changed_lines(const char *patch);

static inline double number_of(const json_t *object, const char *name)
{
	return json_number_value(json_object_get(object, name));
}
