/*
 * What stands in a condition or between {{ and }}:
 *
 *	Name   Name.Field   "text"   12   true   (...)   == != < <= > >=   not   and   or
 */
#pragma once

#include "flow/scanner.h"

typedef struct kf_expression kf_expression;

/* Reads one and checks its types. After a mistake it still returns one, of any type. */
kf_expression *kf_expression_read(kf_scanner *scanner);
kf_expression *kf_expression_of_variable(const char *name, const json_t *type, kf_arena *arena);
const json_t *kf_expression_type(const kf_expression *expression);

/* A variable that no step has set counts as its type's zero. */
json_t *kf_expression_value(const kf_expression *expression, const json_t *variables);
/* Whether it is just such a variable, or a field that is not there. */
bool kf_expression_is_absent(const kf_expression *expression, const json_t *variables);
bool kf_expression_holds(const kf_expression *expression, const json_t *variables);
