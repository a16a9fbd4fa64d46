/* Finds the bugs in view that share terms with a crash. */
#pragma once

#include "terms.h"
#include "view.h"

typedef struct {
	const term *sought;
	/* The instances that have it. NULL if so many do that it tells nothing. */
	GPtrArray *bugs;
} match;

typedef struct {
	terms *query;
	GPtrArray *matches; /* match, one for each term */
	GHashTable *by_text;
} search;

/* Gives files to an unsymbolised report's frames, from earlier reports of the same functions. */
void search_place_frames(const view *in, evidence *seen);

/* Sets each bug's `lexical`. */
search *search_run(const view *in, const evidence *seen);
void search_free(search *found);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(search, search_free)

/* NULL if the term was not sought. */
const match *search_match(const search *found, term_kind kind, const char *name);
