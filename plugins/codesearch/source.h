/* One source file, parsed. */
#pragma once

#include <kflow/plugin.h>

#include "lib/c/definitions.h"
#include "lib/fields.h"

typedef struct {
	const char *path; /* borrowed, as is the content */
	const kflow_bytes *content;
	kf_tokens *tokens;
	GPtrArray *definitions;
} source;

/* Whether the name is that of C or assembly. */
bool is_source_file(const char *path);
bool is_source_entry(const kflow_entry *entry);

source *source_parse(const char *path, const kflow_bytes *content);
/* The file as the workspace has it now. NULL after an error. */
source *source_read(kflow_call *call, const char *path);
void source_free(source *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(source, source_free)

/* Appends those lines as read-file numbers them. */
void source_print(const source *self, GString *out, unsigned first, unsigned last);
