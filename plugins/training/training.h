#pragma once

#include "lib/fields.h"
#include "lib/memory/memory.h"
#include "lib/taxonomy/taxonomy.h"

/* families.c: bugs that share a fix or a posted patch. They stay on one side of a split. */
typedef struct {
	json_t *ids;   /* every name of each */
	gint64 latest; /* the last date of any fix, patch or review; 0 if none is known */
} family;

/* Maps the id of each bug to its family. */
GHashTable *families_load(kf_memory *memory);

/* One state of a fix. */
typedef struct {
	char *subject, *description;
	kf_fix *change;
} draft;

/* What happened to one candidate patch. */
typedef struct {
	kf_crash *crash; /* or NULL */
	draft candidate, next, final;
	char *reviews;   /* of the candidate */
	char *changelog; /* the next version's entry */
} history;

/* answer.c: what an advisor should have said of the candidate, as the results of advise. */
json_t *answer_for(const kf_taxonomy *taxonomy, const history *story, kf_classes *requests);

/* requests.c: the requests about process that the next version meets, asked for or not. */
kf_classes requests_met(const kf_taxonomy *taxonomy, const history *story);

extern const kflow_field case_fields[];
extern const kflow_tool plan_tool, case_tool, write_tool;
