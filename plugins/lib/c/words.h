/* What kernel C's words look like. For the files of this library. */
#pragma once

#include "lib/c/tokens.h"

bool kf_token_is_any(const kf_token *token, const char *const *words);
#define IS_ANY(TOKEN, ...) kf_token_is_any(TOKEN, (const char *const[]){ __VA_ARGS__, NULL })

bool kf_token_starts_with(const kf_token *token, const char *prefix);
/* A word that is no number. */
bool kf_token_is_name(const kf_token *token);
bool kf_word_is_upper_case(const kf_token *word);

/* struct, union or enum */
bool kf_word_introduces_tag(const kf_token *word);
/* int, unsigned and the other keywords that make a type. */
bool kf_word_is_basic_type(const kf_token *word);
/* const, static, __read_mostly, __aligned: it says something of a name, and is none itself. */
bool kf_word_is_annotation(const kf_token *word);
