/* Finds all that a kernel source file defines outside its functions' bodies, with no build. */
#pragma once

#include "lib/c/tokens.h"

typedef enum {
	KF_C_FUNCTION,
	KF_C_MACRO,
	KF_C_STRUCT,
	KF_C_UNION,
	KF_C_ENUM,
	KF_C_ENUMERATOR,
	KF_C_TYPEDEF,
	KF_C_VARIABLE,
	KF_C_FIELD,
} kf_c_kind;

typedef struct kf_definition {
	kf_c_kind kind;
	bool is_static;      /* or a macro that is soon undefined, or is not for the kernel */
	bool is_declaration; /* a prototype or an extern: the definition is elsewhere */
	const kf_token *first, *last;
	const kf_token *word; /* its name in the source: "close" for __do_sys_close */
	/* A field's struct or union, or an enumerator's enum. NULL if that has no name. */
	const struct kf_definition *parent;
	char name[];
} kf_definition;

/*
 * Both return kf_definition, which point into TOKENS, by where they start; of two that start
 * together, the longer comes first. Those in all branches of an #if count.
 */
GPtrArray *kf_c_definitions(const kf_tokens *tokens);
/* The routines and the preprocessor's macros. */
GPtrArray *kf_assembly_definitions(const kf_tokens *tokens);

/* "function", "global_variable" and so on. */
const char *kf_c_kind_name(kf_c_kind kind);
