/* What the parts of the Makefile reader share. */
#pragma once

#include "lib/make/make.h"

#define BLANKS " \t\r"
#define MOST_ARGUMENTS 10

typedef struct {
	kf_value value;
	bool is_lazy; /* set by "=": its texts are expanded at each use */
	bool is_exported, is_in_use;
} variable;

struct kf_make {
	kf_make_setting setting;
	kf_pool *pool;
	GHashTable *variables;
	GArray *rules;
	size_t pool_limit, work_limit;
	unsigned depth, steps;
	bool is_partial;
};

/* values.c */
void kf_value_add(kf_make *m, kf_value *value, const kf_condition *when, const char *text);
void kf_value_extend(kf_make *m, kf_value *value, const kf_condition *when, kf_value more);
kf_value kf_value_of(kf_make *m, const char *text);
kf_value kf_value_words(kf_make *m, kf_value value);
/* Each whole text that it can be, the empty one too. In every config exactly one of them holds. */
kf_value kf_value_cases(kf_make *m, kf_value value);
const kf_condition *kf_value_is_set(kf_make *m, kf_value value);
const char *kf_make_join(kf_make *m, const char *a, const char *between, const char *b);
bool kf_make_is_unknown(const char *text);
/* Counts a step. Once there were too many, the rest is skipped and the result is partial. */
bool kf_make_is_spent(kf_make *m);

/* expand.c */
/* The first of STOPS in TEXT that is outside $(...), or END. */
const char *kf_make_find(const char *text, const char *end, const char *stops);
kf_value kf_make_expand(kf_make *m, const char *text, const char *end);
kf_value kf_make_lookup(kf_make *m, const char *name);
variable *kf_make_variable(kf_make *m, const char *name);

/* functions.c. Returns false if TEXT, the inside of a $(...), does not call one. */
bool kf_make_call(kf_make *m, const char *text, const char *end, kf_value *result);
kf_value kf_make_replace_ends(kf_make *m, kf_value value, const char *from, const char *to);
