/* All that has to be known of a definition to find its file and to rank it, in 64 bits. */
#pragma once

#include <stdint.h>

#include "source.h"

typedef struct {
	uint64_t hash : 38; /* of the name */
	uint64_t file : 20; /* its number in a table */
	uint64_t kind : 4;
	uint64_t is_static : 1;
	uint64_t is_declaration : 1;
} mark;

#define MOST_TABLE_ENTRIES (1 << 20)

uint64_t hash_name(const char *name);
/* The marks of all that a file defines, but for fields, which are found through their structs. */
GArray *marks_in(const char *path, const kflow_bytes *content);
