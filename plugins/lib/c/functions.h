/* Finds the functions that a kernel source file defines, with no build. */
#pragma once

#include "lib/c/tokens.h"

typedef struct {
	char *name;                   /* SYSCALL_DEFINE1(close, ...) defines __do_sys_close */
	const kf_token *first, *last; /* from the return type to the closing brace */
	const kf_token *word;         /* its name in the source, such as "close" */
} kf_function;

/* Both return kf_function in the file's order. Those in all branches of an #if count. */
GPtrArray *kf_c_functions(const kf_tokens *tokens);
/* From SYM_FUNC_START(name), ENTRY(name) or their like to the matching end or the next start. */
GPtrArray *kf_assembly_functions(const kf_tokens *tokens);
