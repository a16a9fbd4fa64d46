/* Which lines git takes for the start of a function. */
#pragma once

#include <stdbool.h>

typedef struct heading_rule heading_rule;

/* The rule of a diff driver, or git's default if there is no such driver. */
const heading_rule *heading_rule_for(const char *driver);
bool heading_matches(const heading_rule *rule, const char *line, const char *end);
