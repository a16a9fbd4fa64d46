/* From any JSON Schema to the part of it that kflow and every provider take: base/schema.h. */
#pragma once

#include "base/json.h"

/*
 * Always gives the schema of an object. What cannot be said there becomes a value of any type, or
 * a remark in the description: the server checks its arguments itself.
 */
json_t *kf_mcp_reduce(const json_t *schema);

/* A copy of such a schema that holds values to their types alone. */
json_t *kf_mcp_loosen(const json_t *schema);
