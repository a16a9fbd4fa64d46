/* Source files, and what they define. */
#pragma once

#include <kflow/plugin.h>

#include "lib/c/definitions.h"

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

/* One version of a file. All but C, assembly and device trees count as having no tokens. */
typedef struct {
	kf_tokens *tokens;
	GPtrArray *definitions; /* kf_definition */
} source;

source *source_new(const char *path, const char *text, size_t size);
void source_free(source *parsed);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(source, source_free)

bool source_same_kconfig(const kflow_bytes *before, const kflow_bytes *after);
/* The kf_definition of AFTER that are new or whose code differs. */
GPtrArray *source_changed_definitions(const source *before, const source *after);
/* Whether a definition in PATH is a function with an address of its own, as an inline is not. */
bool source_is_symbol(const char *path, const kf_definition *definition);
