/* What a patch is compared by. */
#pragma once

#include "lib/series/series.h"
#include "lib/taxonomy/taxonomy.h"

typedef enum {
	TRAIT_TITLE, /* words, of these three */
	TRAIT_MESSAGE,
	TRAIT_CODE,
	TRAIT_FOLDER,
	TRAIT_TOPIC, /* a category whose keywords its own message has */
	TRAIT_SHAPE, /* how large it is, and whether it has a Fixes tag */
	TRAIT_KINDS
} trait_kind;

typedef struct {
	unsigned number; /* in the vocabulary */
	trait_kind kind;
} trait;

typedef struct {
	const char *title, *message, *diff;
	bool is_in_series;
} patch_text;

GHashTable *vocabulary_new(void);
/* Of trait, each once. New ones are added to VOCABULARY. */
GArray *traits_of(const patch_text *patch, const kf_taxonomy *taxonomy, GHashTable *vocabulary);
