/* A file's tokens without its directives, with the brackets paired. For this library's files. */
#pragma once

#include "lib/c/tokens.h"

typedef struct {
	const kf_token *token;
	unsigned span; /* items from an opening bracket to its partner; 0 for all else */
} kf_code;

/*
 * The kf_code of the tokens from FIRST up to END. All branches of an #if follow each other, unless
 * the first leaves brackets open or closes some: then it stands for them all.
 */
GArray *kf_code_new(const kf_token *first, const kf_token *end);

static inline bool kf_code_is(const kf_code *at, const kf_code *end, char sign)
{
	return at < end && *at->token->text == sign;
}

/* What follows AT and all that it encloses. */
static inline const kf_code *kf_code_next(const kf_code *at)
{
	return at + at->span + 1;
}

/* The first of SIGNS outside any brackets, or END. */
const kf_code *kf_code_find(const kf_code *at, const kf_code *end, const char *signs);
