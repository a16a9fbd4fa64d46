/* The memory's series that were reviewed: each one's first version, and what was said of any. */
#pragma once

#include "lib/memory/memory.h"
#include "traits.h"

typedef struct {
	char *text, *message; /* a sentence, and the Message-ID of its mail */
	gint64 date;
	kf_classes categories, requests;
} remark;

typedef struct {
	char *message, *title;
	char *bugs; /* a list of all aliases of those that it is about */
	gint64 date;
	GArray *traits;
	GPtrArray *remarks;
} past_series;

typedef struct {
	kf_taxonomy *taxonomy;
	GHashTable *vocabulary;
	GPtrArray *series; /* past_series, oldest first */
	gint64 digest;
} archive;

/* The worker keeps it, for as long as the memory and the rules stay the same. */
const archive *archive_get(kflow_call *call, kf_memory *memory);

/* Whether what has DATE was known before BEFORE. If that is 0, all was. */
static inline bool is_known(gint64 date, gint64 before)
{
	return !before || (date && date < before);
}

kf_classes categories_of(const past_series *series, gint64 before);
