/* The state of reading one template or condition. */
#pragma once

#include "flow/arena.h"
#include "flow/document.h"

#define KF_NESTING_LIMIT 50

typedef struct {
	const char *at;
	const json_t *variables; /* the types of those that are set so far */
	kf_arena *arena;
	kf_mistakes *mistakes;
	unsigned depth;
	bool lost; /* after a syntax error, whatever follows would only be noise */

	/* The text before `located` is spelt by the file before `spelling`, which is at `place`. */
	const char *located;
	const char *spelling;
	kf_place place;
} kf_scanner;

/* Starts at the text of the scalar NODE. */
kf_scanner kf_scanner_for(const kf_node *node, const json_t *variables, kf_arena *arena,
			  kf_mistakes *mistakes);

/* Skips white space, and returns the place in the file of what comes next. */
kf_place kf_scanner_place(kf_scanner *scanner);
/* Skips white space, then TOKEN if it comes next. A word must be whole. */
bool kf_scanner_accept(kf_scanner *scanner, const char *token);
/* Skips white space, and takes a name if one comes next. It lives in the arena. */
const char *kf_scanner_name(kf_scanner *scanner);
/* Reports that WHAT should have come next, and gives up. */
void kf_scanner_expected(kf_scanner *scanner, const char *what);
/* Counts one more level, and gives up if that is too many. The caller takes it off again. */
bool kf_scanner_descend(kf_scanner *scanner);

bool kf_is_variable_name(const char *text);
