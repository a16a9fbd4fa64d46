/*
 * Finds and reads flow and prompt files, and remembers them as JSON, so that a run can keep the
 * ones that it began with: {"root", "folders": [...], "files": {PATH: TEXT}, "frozen"?}.
 */
#pragma once

#include "base/json.h"

typedef enum {
	KF_SOURCE_FLOW,
	KF_SOURCE_PROMPT
} kf_source_kind;

json_t *kf_sources_new(void);
/* A copy that knows only the files that SOURCES has read. */
json_t *kf_sources_freeze(const json_t *sources);

/* Returns the path of what the file FROM, or the user if that is NULL, means by NAME. */
char *kf_sources_find(const json_t *sources, kf_source_kind kind, const char *name,
		      const char *from, GError **error);
/* The file's text, with LF line ends and no byte order mark. It lasts as long as SOURCES. */
const char *kf_sources_read(json_t *sources, const char *path, GError **error);
