/*
 * Types. Tools, flows and models all describe values with the part of JSON Schema that every
 * provider takes: type, properties, required, items, enum and description. kflow adds "default",
 * and "format": "text", "path" or "program" on strings. A schema with no type takes any value.
 */
#pragma once

#include "base/json.h"

/*
 * Returns VALUE as it fits SCHEMA: nulls dropped or made empty lists, whole reals made integers,
 * defaults filled in. Fails with KF_ERROR_MISTAKE, naming every fault.
 */
json_t *kf_schema_conform(const json_t *schema, const json_t *value, GError **error);

/* "", 0, false, [] or an object of those. */
json_t *kf_schema_zero(const json_t *schema);
/* Whether every value of type FROM is one of type TO, choices aside. */
bool kf_schema_accepts(const json_t *to, const json_t *from);

bool kf_schema_is(const json_t *schema, const char *type);
/* An object's field, or NULL. Borrowed. */
json_t *kf_schema_field(const json_t *schema, const char *name);
bool kf_schema_requires(const json_t *schema, const char *name);
/* "string", "list of int", ... */
char *kf_schema_describe(const json_t *schema);
/* A copy without kflow's additions, for a model. */
json_t *kf_schema_portable(const json_t *schema);

/* "; did you mean ...?" for the nearest key of OBJECT, or "". */
char *kf_suggest_key(const char *wrong, const json_t *object);
