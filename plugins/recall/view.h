/* The bugs that one call may see. Every statistic is taken from a view, and from nothing else. */
#pragma once

#include "lib/memory/memory.h"
#include "lib/taxonomy/rules.h"

enum {
	FIX_BY_HASH,
	FIX_BY_TITLE,
	FIX_BY_DIFF,
	FIX_KEYS
};

typedef struct {
	const char *path;
	unsigned index;      /* in view.files */
	unsigned fixes;      /* how many bugs in view were fixed in it */
	double unseen_fixes; /* its part in those that lay outside their reports */
	gint64 fixed_at;     /* the latest of them */
} known_file;

typedef struct {
	gint64 number;
	const char *bug, *type;
	gint64 known_at;
	gint64 fix_keys[FIX_KEYS];
	kf_classes patterns, categories, requests;
	unsigned lines, terms;
	known_file **files;
	unsigned file_count;
	bool is_unseen; /* its report names none of those files */
	bool hidden;

	/* How like the crash in hand it is. */
	double lexical;  /* by terms: 0, or up to about 1 */
	double by_crash; /* by vectors, of its crash and of its fix: from its rank, 0 to 1 */
	double by_fix;
	double likeness; /* all of these in one */
} instance;

typedef struct {
	kf_memory *memory;
	GPtrArray *bugs;  /* instance; likest first after view_sort() */
	GPtrArray *files; /* known_file */
	unsigned hidden;
	gint64 latest; /* known_at of any bug in view */

	GArray *all;
	GPtrArray *by_number;
	GHashTable *by_path;
	GStringChunk *strings;
} view;

/*
 * Hides the bugs whose ids are keys of EXCLUDED, those not wholly known by BEFORE unless that is 0,
 * and all that share a fix with any of them.
 */
view *view_load(kf_memory *memory, gint64 before, GHashTable *excluded);
void view_free(view *in);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(view, view_free)

/* NULL if it is hidden. */
instance *view_bug(const view *in, gint64 number);
/* NULL if no fix in view touches it. */
const known_file *view_file(const view *in, const char *path);
/* The text of recall_details.frames. */
char *view_frames(const view *in, const instance *bug);
/* Orders the bugs by the double at OFFSET, highest first. The order of ingestion has no say. */
void view_sort(GPtrArray *bugs, size_t offset);

bool instance_touches(const instance *bug, const known_file *file);
/* Adds the bug's fix to SEEN, a set of gint64. Returns false if it was there. */
bool fix_set_add(GHashTable *seen, const instance *bug);
GHashTable *fix_set_new(void);
