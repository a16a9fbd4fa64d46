#pragma once

#include "lookup.h"

typedef struct {
	source *file;       /* NULL if nothing is found */
	GPtrArray *matches; /* kf_definition; at least one */
} answer;

/* The next of the lookup's files that has a match, from *POSITION on. False after an error. */
bool answer_next(answer *self, const lookup *asked, unsigned *position);
/* Looks the name up, and takes the first such file. That there is none is an error too. */
bool answer_first(answer *self, lookup *asked, unsigned *position);
void answer_clear(answer *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(answer, answer_clear)
