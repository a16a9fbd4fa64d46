/*
 * Reads Makefiles for all configs at once. A variable holds each of its words under a condition,
 * so "obj-$(CONFIG_A) += a.o" adds to obj-y if A=y, and to obj-m if A=m. Nothing is ever run.
 */
#pragma once

#include "lib/kconfig/options.h"

/* Stands in a text for what only a real make would know, such as the output of $(shell). */
#define KF_MAKE_UNKNOWN "\x01"

typedef struct {
	const kf_condition *when;
	const char *text;
} kf_part;

/* In one config it is the texts whose conditions hold, with spaces between them. */
typedef struct {
	kf_part *parts;
	unsigned count, room;
} kf_value;

typedef struct {
	kf_value targets, prerequisites; /* word by word */
} kf_make_rule;

typedef struct {
	kf_pool *pool; /* gets all that comes out */
	const kf_options *options;
	/* A file's text, which lasts as long as the pool; NULL if it is missing. */
	const char *(*read)(const char *path, kf_pool *pool, void *data);
	void *data;
} kf_make_setting;

typedef struct kf_make kf_make;

kf_make *kf_make_new(const kf_make_setting *setting);
void kf_make_free(kf_make *make);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kf_make, kf_make_free)

void kf_make_set(kf_make *make, const char *name, const char *text);
/* Takes the variables that PARENT exports. Both must have the same pool. */
void kf_make_inherit(kf_make *make, kf_make *parent);
/* Returns false if the file is missing. */
bool kf_make_include(kf_make *make, const char *path);

/* The variable that is called NAME and then SUFFIX, word by word. */
kf_value kf_make_words(kf_make *make, const char *name, const char *suffix);
/* kf_make_rule */
const GArray *kf_make_rules(const kf_make *make);
/* Whether part of the Makefiles could not be followed, so that any variable may lack words. */
bool kf_make_is_partial(const kf_make *make);

/* If WORD fits PATTERN, which may hold a '%', the REPLACEMENT with the stem for its own. */
const char *kf_make_substitute(kf_pool *pool, const char *pattern, const char *replacement,
			       const char *word);
