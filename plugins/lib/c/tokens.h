/* C as the preprocessor sees it: lines spliced, comments gone, nothing expanded. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
	KF_TOKEN_WORD,   /* a name, a keyword or a number */
	KF_TOKEN_QUOTED, /* a string, a character or a <header> */
	KF_TOKEN_SIGN,   /* any other single character */
} kf_token_kind;

typedef struct {
	const char *text;
	unsigned length;
	unsigned line;
	kf_token_kind kind;
	bool starts_line;
	bool in_directive;
	bool after_gap;     /* of white space or a comment */
	bool after_comment; /* that gap holds a comment */
} kf_token;

typedef struct {
	kf_token *at;
	size_t count;
	/* A comment that never ends or a raw string: a compiler may read the text otherwise. */
	bool doubtful;
	char *spliced; /* what the tokens point into */
} kf_tokens;

/* Takes any bytes. It also suits assembly and device trees, which pass through cpp. */
kf_tokens *kf_tokens_new(const char *text, size_t size);
void kf_tokens_free(kf_tokens *tokens);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kf_tokens, kf_tokens_free)

bool kf_token_is(const kf_token *token, const char *text);
bool kf_token_equal(const kf_token *a, const kf_token *b);

/* Whether the two surely differ in nothing but comments, indentation and empty lines. */
bool kf_tokens_same_code(const kf_tokens *a, const kf_tokens *b);
