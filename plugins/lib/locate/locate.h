/* Finds the names that a report mentions in the tree. Link kf_locate; declare KF_SEARCH_NEEDS. */
#pragma once

#include "lib/search/search.h"

typedef struct {
	char *path;           /* the file that defines it or, failing that, one that mentions it */
	unsigned first, last; /* the lines of the definition; 0 for a mention */
	unsigned twins;       /* how many more files define one of that name, as far as was seen */
} kf_location;

/* Name to kf_location. */
GHashTable *kf_locations_new(void);

/* Adds those of NAMES (char *, each a C identifier) that the file at PATH defines or mentions. */
void kf_locate_in_file(kflow_call *call, const char *path, const GPtrArray *names,
		       GHashTable *locations);
/* The same for the whole tree, outside tools and documents, and for names not yet defined. */
bool kf_locate_in_tree(kflow_call *call, const GPtrArray *names, GHashTable *locations);

/* What the source calls a function of a stack trace: "read" for "__x64_sys_read". */
const char *kf_source_name(const char *function);
