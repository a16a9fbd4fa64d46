/* What reviewers ask about the submission rather than the code, as far as a program can tell. */
#pragma once

#include "lib/crash/crash.h"
#include "review.h"

typedef struct {
	kflow_call *call;
	const json_t *args;
	const kf_submission *series;
	const kf_crash_facts *report; /* NULL if none was given */
	json_t *findings, *notes;
} inspection;

/* Adds a point of the check CHECK about the message or the mail of PART, which may be NULL. */
void complain(inspection *in, const char *check, const kf_part *part, const char *format, ...)
	G_GNUC_PRINTF(4, 5);

/* Whether PEOPLE has the address of WANTED, or the name, since one person has several addresses. */
bool is_among(const char *people, const char *wanted);

/* Whether the patch mends a fault of a kernel, by its own account or as the fix of the report. */
bool is_bug_fix(const inspection *in, const kf_part *part);

void check_tags(inspection *in);
void check_fixed_commits(inspection *in);
void check_tree(inspection *in);
void check_changelog(inspection *in);
void check_recipients(inspection *in);
void check_style(inspection *in);
