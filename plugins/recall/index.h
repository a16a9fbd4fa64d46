/* The tables of schema.sql, which follow the memory's bugs. */
#pragma once

#include "lib/memory/memory.h"
#include "lib/taxonomy/taxonomy.h"

/* Brings them up to date, and counts in *INDEXED the bugs that were new or had changed. */
bool index_update(kflow_call *call, kf_memory *memory, const kf_taxonomy *taxonomy,
		  unsigned *indexed);

/* Adds the rows of BUG, which has a fix and no rows yet. */
void index_add_bug(kf_memory *memory, const kf_taxonomy *taxonomy, const char *bug);
