#pragma once

#include "lib/crash/pattern.h"
#include "lib/each.h"
#include "lib/fields.h"
#include "lib/series/series.h"

extern const kflow_tool thread_tool, validate_tool, version_tool, replies_tool;
extern const kflow_field comment_fields[], offer_fields[];

/* Adds to OFFERS the tags that a reply gives to the patch PART, or with 0 to all. */
void collect_tags(json_t *offers, const kf_email *reply, unsigned part, json_t *notes);

/* The item of LIST whose field NAME is NUMBER, or NULL. */
const json_t *find_numbered(const json_t *list, const char *name, json_int_t number);

json_t *name_and_address(const kf_email *email);

/* As a header has it: the author of the first patch, or kflow. */
char *sender_of(const kf_submission *series);
