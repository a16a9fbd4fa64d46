/* What the rules found, for a model to read. */
#pragma once

#include "change.h"

/* Both return a list of strings. The first is cut short, and *TOTAL is its whole length. */
json_t *report_focus_symbols(const change *c, size_t *total);
json_t *report_options(const change *c, unsigned value);

/* Appends what EnableConfigs cannot say, in whole sentences. */
void report_plan_limits(const change *c, GString *text);

/* Sets Facts and ChangedFunctions. What does not fit beside a diff of DIFF_LIMIT is counted. */
void report_facts(const change *c, size_t diff_limit, json_t *results);
