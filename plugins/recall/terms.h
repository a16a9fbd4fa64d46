/* The terms by which a bug is indexed and sought. Each is a letter for its kind, ":" and a name. */
#pragma once

#include "evidence.h"

typedef enum {
	TERM_BLAMED = 'b',   /* the function in the title */
	TERM_GUILTY = 'g',   /* the file to blame */
	TERM_FUNCTION = 'f', /* of any frame */
	TERM_LEAD = 'l',     /* one of the first telling files of a stack */
	TERM_PATH = 'p',     /* any file in the report */
	TERM_FOLDER = 'd',   /* of a lead */
	TERM_WORD = 'w',     /* of the title, the opening, a lock's name or the fix's title */
	TERM_CHANGED = 'c',  /* a function that the fix changed; in a query, that of a frame */
} term_kind;

typedef struct {
	char *text;
	double weight; /* in a query */
} term;

/* Each term once, in the order of arrival. */
typedef struct {
	GPtrArray *list; /* term */
	GHashTable *by_text;
} terms;

terms *terms_of(const evidence *seen);
void terms_free(terms *set);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(terms, terms_free)

/* It holds nothing that means anything to FTS5 between quotes. */
char *term_text(term_kind kind, const char *name);
void terms_add(terms *set, term_kind kind, const char *name, double weight);
void terms_add_words(terms *set, const char *text, double weight);
/* With spaces between them. */
char *terms_join(const terms *set);

/* The words of a text or a name, in lower case, without numbers and addresses. */
GStrv words_of(const char *text);
