/* Reads the declarations that stand between functions. For the files of this library. */
#pragma once

#include "lib/c/code.h"
#include "lib/c/definitions.h"

/* Adds a copy of FACTS to FOUND, named by its word between PREFIX and SUFFIX. */
kf_definition *kf_definition_add(GPtrArray *found, const kf_definition *facts, const char *prefix,
				 const char *suffix);

void kf_macros_read(GPtrArray *found, const kf_tokens *tokens);
void kf_declarations_read(GPtrArray *found, const kf_token *first, const kf_token *end);

/* What the declarator from AT to END names. TYPED says that its type has been read already. */
const kf_code *kf_declarator_name(const kf_code *at, const kf_code *end, bool typed,
				  bool *is_function);

/* Adds what the call of a macro such as DEFINE_MUTEX defines. FACTS are of its whole statement. */
bool kf_definer_read(GPtrArray *found, const kf_code *macro, const kf_definition *facts);
