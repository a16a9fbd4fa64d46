/* The next version of a series, and the mails that post it. */
#pragma once

#include "revise.h"

/* A patch that is still there. */
typedef struct {
	const kf_part *old;
	char *subject;
	GString *message;
	const GString *diff;
	bool is_changed;
} new_patch;

typedef struct {
	const kf_submission *series;
	const json_t *args;
	GPtrArray *patches; /* new_patch */
	json_t *tags, *log, *notes;
	GString *changelog;
} next_version;

/* Both may add to its notes. The cover letter is "" if the last version had none. */
json_t *write_patches(const next_version *next);
json_t *write_cover(const next_version *next);
