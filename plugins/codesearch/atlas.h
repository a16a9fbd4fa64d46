/* Which files of the workspace define a name: a table of a tree nearby, and the files that differ.
 */
#pragma once

#include "marks.h"

typedef struct {
	mark mark;
	char path[];
} site;

typedef struct atlas atlas;

/* Builds a table first if none is near enough. NULL after an error. */
atlas *atlas_open(kflow_call *call);
void atlas_free(atlas *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(atlas, atlas_free)

/* Adds the sites of NAME to a list that owns them. False after an error. */
bool atlas_find(atlas *self, const char *name, GPtrArray *sites);
