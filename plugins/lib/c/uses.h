/* Finds where a kernel source file uses a name, and how, with no build. */
#pragma once

#include "lib/c/definitions.h"

typedef enum {
	KF_USE_NAME,   /* a function, a macro, a variable, a typedef or an enumerator */
	KF_USE_TAG,    /* after struct, union or enum */
	KF_USE_MEMBER, /* after . or -> */
} kf_use_space;

typedef enum {
	KF_USE_MENTION, /* its value, or for a function its address */
	KF_USE_CALL,
	KF_USE_WRITE,
	KF_USE_ADDRESS, /* after & */
} kf_use_kind;

typedef struct {
	const kf_token *token;
	/* The outermost definition around it. NULL in the like of EXPORT_SYMBOL(name) and #if. */
	const kf_definition *within;
	kf_use_space space;
	kf_use_kind kind;
	/*
	 * For a member, as in "a->b.member": the first word, and the tag of its struct or union
	 * where a declaration nearby tells. In an initialiser the member is its own root.
	 */
	const kf_token *root, *root_tag;
} kf_use;

/*
 * The kf_use of NAME, in the file's order. Its definitions and prototypes do not count, nor do
 * labels, and parameters and local variables of that name.
 */
GArray *kf_c_uses(const kf_tokens *tokens, const GPtrArray *definitions, const char *name);
/* What the word TOKEN is as a use, whether or not it counts as one. WITHIN may be NULL. */
kf_use kf_c_use_at(const kf_tokens *tokens, const kf_definition *within, const kf_token *token);

/* The tag, if NAME is the name in a declaration such as "struct tag *name;". Else NULL. */
const kf_token *kf_c_declared_tag(const kf_tokens *tokens, const kf_token *name);
