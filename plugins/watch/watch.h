#pragma once

#include "lib/crash/pattern.h"
#include "lib/each.h"
#include "lib/fields.h"
#include "lib/series/series.h"

#define NAME_FIELD KFLOW_FIELD("Name", KFLOW_STRING, "Of the site")

extern const kflow_tool adapter_tool, find_tool, posting_tool, record_tool, site_tool;

/* The folder PART of the site that ARGS name, which is made if need be. NULL after an error. */
char *site_folder(kflow_call *call, const json_t *args, const char *part);
/* What a posting's files are called. */
char *key_of(const char *message_id);
char *record_path(const char *reviews_folder, const char *message_id);
/* Replaces a file in one step. */
bool save_file(kflow_call *call, const char *path, const char *text);
/* NULL if it is missing, damaged, or of another format. */
json_t *record_load(const char *path);
