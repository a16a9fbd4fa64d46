/* The bugs under study, classified. Only labels and sizes are kept, not reports or diffs. */
#pragma once

#include <math.h>

#include "lib/each.h"
#include "lib/memory/memory.h"
#include "lib/taxonomy/taxonomy.h"

#define DAY (24 * 60 * 60)

typedef struct {
	char *sender;
	gint64 date;
	unsigned points; /* sentences that a rule matches */
} review;

/* The patch about the bug, in one version of its series. */
typedef struct version {
	unsigned number;
	gint64 date;
	char *message;
	unsigned lines; /* added and removed */
	GStrv files;
	guint code; /* a hash of the changed lines */

	GPtrArray *reviews;              /* of this patch and of the cover letter, oldest first */
	kf_classes categories, requests; /* of those */
	bool has_changelog;
	kf_classes noted; /* the categories of its changelog's entry for this version */

	const struct version *next; /* the one whose number is one higher, or NULL */
} version;

typedef struct {
	char *tree;
	double days; /* after the fix, or NAN */
} backport;

typedef enum {
	REPRO_UNKNOWN, /* no source that would tell has been ingested */
	REPRO_C,
	REPRO_SYZ,
	REPRO_NONE,
} reproducer;

typedef struct {
	char *id, *title;
	const char *type; /* NULL if the bug is only known from a tag */
	gint64 reported_at;
	bool has_report, symbolised, has_second_stack;
	reproducer repro;

	char *fix_title, *fix_status;
	unsigned lines, files; /* 0 if the fix is only known by name */
	kf_classes patterns;
	kf_locality from_site, from_stack;
	double days; /* from the report to the fix, or NAN */
	bool has_description, tagged_fixes, tagged_stable;
	GPtrArray *backports;

	GPtrArray *versions; /* of the series that led to the fix */
	unsigned reviews;    /* of all versions */
} bug;

typedef struct {
	const kf_taxonomy *taxonomy;
	GPtrArray *bugs;

	/* Several bugs can share a series or a fix. These hold each once. */
	GPtrArray *series;      /* bug: the first of each series */
	GPtrArray *transitions; /* version: those that have a next one */
	GPtrArray *fixes;       /* bug: the first of each fix */
} study;

typedef struct {
	const char *status;    /* how far the fix must have got: posted, applied or merged */
	const char *subsystem; /* or NULL */
	gint64 since, before;  /* of the report; 0 is no limit */
} selection;

study *study_load(kflow_call *call, kf_memory *memory, const kf_taxonomy *taxonomy,
		  const selection *which);
void study_free(study *all);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(study, study_free)

/* versions.c */
GPtrArray *versions_load(kf_memory *memory, const kf_taxonomy *taxonomy, const char *id);
/* How many more or fewer lines the next version changes. */
unsigned version_shift(const version *old);
/* How many of the files that it changes the next version changes too. */
unsigned version_files_kept(const version *old);

/* analyzers/difficulty.c: from 0 to 12, or -1 if the fix has no diff. */
int bug_difficulty(const bug *one);

/* NAN if a date is not known, or if they are out of order. */
static inline double days_between(gint64 from, gint64 to)
{
	return from && to >= from ? (double)(to - from) / DAY : NAN;
}

static inline double bug_lines(const bug *one)
{
	return one->files ? (double)one->lines : NAN;
}

static inline bool bug_is_outside_stack(const bug *one)
{
	return one->from_stack > KF_SAME_FILE && one->from_stack != KF_LOCALITY_UNKNOWN;
}
