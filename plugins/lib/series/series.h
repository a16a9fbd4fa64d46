/*
 * A patch or series as it was submitted. Link kf_series, and declare KFLOW_NEEDS_READ.
 *
 * Between tools it travels as {"Patches": [...], "Cover"?: {...}, "Applied": bool}, with patches
 * and cover as kflow_patches() gives them. It is applied if it is the workspace's change.
 */
#pragma once

#include <kflow/plugin.h>

#include "lib/fields.h"
#include "lib/series/hunks.h"
#include "lib/series/thread.h"

/* All text is UTF-8, and "" where there is none. */
typedef struct {
	unsigned number; /* from 1; 0 for the cover letter */
	const char *author, *subject, *message, *headers, *notes, *diff;
	char *id;         /* its Message-ID */
	char *prefix;     /* such as "[PATCH net v2 1/3]" */
	GPtrArray *files; /* kf_patched_file */
} kf_part;

typedef struct {
	json_t *json;
	GPtrArray *parts; /* kf_part; at least one */
	kf_part *cover;   /* or NULL */
	unsigned version;
	bool is_applied;
} kf_submission;

#define KF_SUBMISSION_FIELDS                                                      \
	KFLOW_FIELD("Series", KFLOW_OBJECT | KFLOW_OPTIONAL, "From review-read"), \
		KFLOW_FIELD("Mail", KFLOW_STRING | KFLOW_OPTIONAL,                \
			    "Or an mbox that need not apply; by default, the workspace's change")

/* The one that those two arguments name. */
kf_submission *kf_submission_read(kflow_call *call, const json_t *args);
/* Takes over JSON. NULL if that has no patch. */
kf_submission *kf_submission_of(json_t *json);
/* The newest version in a thread, as JSON. It may have no patch. */
json_t *kf_submission_in(const GPtrArray *thread);
void kf_submission_free(kf_submission *series);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kf_submission, kf_submission_free)

/* A pattern for the start of the lines in which git and b4 say what a series is based on. */
#define KF_BASE_FIELD "(?:base-commit|change-id|prerequisite-[a-z]+-id): "

/* What the author wrote below the "---": no diffstat, shortlog, base or signature. */
char *kf_part_notes(const kf_part *part);

/* Gives SERIES the cover letter of its version, if THREAD has one. */
void kf_submission_find_cover(kf_submission *series, const GPtrArray *thread);

/* The cover letter, or else the first patch. */
static inline const kf_part *kf_submission_head(const kf_submission *series)
{
	return series->cover ?: series->parts->pdata[0];
}
