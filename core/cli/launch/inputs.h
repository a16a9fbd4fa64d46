/* A flow's inputs, from flags and from --input. */
#pragma once

#include "flow/flow.h"

/* Adds a flag for each input. Parsing puts what they say into VALUES, which must outlive OPTIONS.
 */
void kf_inputs_add_flags(const kf_flow *flow, json_t *values, GOptionContext *options);
/* Adds what the JSON file PATH has and VALUES lack. */
bool kf_inputs_read_file(const char *path, json_t *values, GError **error);
/* Names the flag of each input that is required and missing. */
bool kf_inputs_check_complete(const kf_flow *flow, const json_t *values, GError **error);
