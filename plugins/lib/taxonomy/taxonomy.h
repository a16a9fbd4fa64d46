/*
 * Sorts crashes, fixes and reviews into classes, by the files in rules/ or the user's own.
 * docs/analyze.md lists the classes. Link kf_taxonomy.
 */
#pragma once

#include <kflow/plugin.h>

#include "lib/taxonomy/fix.h"
#include "lib/taxonomy/rules.h"

typedef struct {
	kf_rules *bug_types;
	kf_rules *fix_patterns;
	kf_rules *categories; /* why a patch is revised */
	kf_rules *requests;   /* about the process, not the code: tags, changelog, tree, tests */
	char *fingerprint;    /* changes whenever a rule does; store it with stored labels */
} kf_taxonomy;

/* A file in DATA_FOLDER/taxonomy replaces the shipped one of its name. The folder may be NULL. */
kf_taxonomy *kf_taxonomy_load(const char *data_folder, GError **error);
/* The same with the data folder of CALL, whose error a mistake in the rules becomes. */
kf_taxonomy *kf_taxonomy_open(kflow_call *call);
void kf_taxonomy_free(kf_taxonomy *taxonomy);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kf_taxonomy, kf_taxonomy_free)

/* Such as "use-after-free", or else "other". Either text may be NULL or empty. */
const char *kf_taxonomy_bug_type(const kf_taxonomy *taxonomy, const char *title,
				 const char *report);

/* Of taxonomy->fix_patterns. MESSAGE is the commit's; its first line counts. It may be NULL. */
kf_classes kf_taxonomy_fix_patterns(const kf_taxonomy *taxonomy, const kf_fix *fix,
				    const char *message);

/* A sentence of a review that some rule matches. */
typedef struct {
	char *text;
	kf_classes categories; /* of taxonomy->categories */
	kf_classes requests;   /* of taxonomy->requests */
} kf_point;

typedef struct {
	GPtrArray *points;               /* kf_point, in the mail's order */
	kf_classes categories, requests; /* of all points */
} kf_review;

/* BODY is a mail's, with its quotes, or any plain text. */
kf_review *kf_taxonomy_review(const kf_taxonomy *taxonomy, const char *body);
void kf_review_free(kf_review *review);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kf_review, kf_review_free)
