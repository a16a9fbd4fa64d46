/* From a name to the definitions that it may mean, the likeliest first. */
#pragma once

#include "query.h"
#include "rank.h"

typedef struct {
	kflow_call *call;
	query query;
	char *context_path;
	source *context; /* NULL if none was given */
	viewpoint view;
	atlas *atlas;
	GPtrArray *sites; /* the best one of each file */
} lookup;

#define LOOKUP_ARGUMENTS                                                                         \
	KFLOW_FIELD("ContextFile", KFLOW_STRING | KFLOW_OPTIONAL,                                \
		    "A file that uses the name, which decides between definitions of one name"), \
		KFLOW_FIELD("Name", KFLOW_STRING,                                                \
			    "As in kfree, sys_close, 'struct file', or file::f_op for a field"), \
		KFLOW_FIELD("TargetArch", KFLOW_STRING | KFLOW_OPTIONAL,                         \
			    "Whose definitions in arch/ to prefer; by default amd64's")

/* Takes those arguments. SELF must start zeroed, and be cleared whatever this returns. */
bool lookup_init(lookup *self, kflow_call *call, const json_t *args);
/* Fills in the atlas and the sites, of which there may be none. */
bool lookup_find(lookup *self);
void lookup_clear(lookup *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(lookup, lookup_clear)

/* The kf_definition in FILE that the name means: all twins, and declarations for want of those. */
GPtrArray *lookup_matches(const lookup *self, const source *file);
/* Says that nothing defines the name. Returns NULL. */
json_t *lookup_fail(const lookup *self);
