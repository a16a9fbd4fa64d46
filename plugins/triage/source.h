/* Source files, and what a change does to one. */
#pragma once

#include <kflow/plugin.h>

#include "lib/c/functions.h"

typedef enum {
	LANGUAGE_OTHER,
	LANGUAGE_C,
	LANGUAGE_ASSEMBLY,
	LANGUAGE_DEVICE_TREE,
	LANGUAGE_RUST,
	LANGUAGE_KCONFIG,
	LANGUAGE_MAKE,
} language;

language source_language(const char *path);
/* The functions (kf_function) of C or assembly; none for another language. */
GPtrArray *source_functions(const char *path, const kf_tokens *tokens);

/*
 * Compares the versions of a file; BEFORE is NULL for a new one. Returns whether they surely differ
 * in comments or help text alone. If not, adds the names of the new and changed functions to NAMES.
 */
bool source_compare(const char *path, const kflow_bytes *before, const kflow_bytes *after,
		    GPtrArray *names);
