/* Sorting letters into postings: one version of a series, as it was sent at one time. */
#pragma once

#include "workspace/patch/letter.h"

typedef struct kf_posting {
	kf_letter *first;    /* the first to arrive, whose subject speaks for all */
	kf_letter *cover;    /* or NULL */
	GPtrArray *parts;    /* kf_letter, in order */
	GHashTable *numbers; /* of the parts that it has, if they are numbered */
	bool by_starter;     /* its sender began the thread */
	/* The versions of one piece of work lead, in steps, to the same posting. */
	struct kf_posting *same_work;
} kf_posting;

/* PATCHES are the cover letters and the letters with a diff among LETTERS. */
GPtrArray *kf_postings_gather(const GPtrArray *patches, const GPtrArray *letters);

/* The posting that stands for all versions of the same work. */
kf_posting *kf_posting_work(kf_posting *posting);
/* "2/5, 4/5", or NULL if it is complete. */
char *kf_posting_missing(const kf_posting *posting);
bool kf_posting_is_newer(const kf_posting *posting, const kf_posting *other);
