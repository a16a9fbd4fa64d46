/* Which word of a declaration is its name, when any word may be a type or an attribute. */
#include "lib/c/declarations.h"
#include "lib/c/words.h"

/* In "int __new_attribute x NEW_ATTRIBUTE", x looks most like a name. */
static int likeness(const kf_token *word)
{
	if (kf_token_starts_with(word, "__"))
		return 1;
	return kf_word_is_upper_case(word) ? 2 : 3;
}

static bool is_typeof(const kf_token *word)
{
	return IS_ANY(word, "typeof", "__typeof__", "__typeof");
}

/* Whether the parentheses at AT hold the name, as in void (*name)(int) and int (name)(void). */
static bool encloses_name(const kf_code *at, const kf_code *end)
{
	const kf_code *after = kf_code_next(at);

	return kf_code_is(at, end, '(') && at->span > 1 &&
	       (kf_code_is(at + 1, end, '*') || kf_code_is(after, end, '('));
}

static const kf_code *enclosed_name(const kf_code *parenthesis)
{
	for (const kf_code *at = parenthesis + 1; at < parenthesis + parenthesis->span; at++)
		if (kf_token_is_name(at->token) && !kf_word_is_annotation(at->token))
			return at;
	return NULL;
}

const kf_code *kf_declarator_name(const kf_code *at, const kf_code *end, bool typed,
				  bool *is_function)
{
	const kf_code *name = NULL;

	*is_function = false;
	for (end = kf_code_find(at, end, "=:["); at < end; at = kf_code_next(at)) {
		const kf_token *word = at->token;
		bool is_call = kf_code_is(at + 1, end, '(') && !encloses_name(at + 1, end);

		if (encloses_name(at, end))
			return enclosed_name(at);
		if (!kf_token_is_name(word))
			continue;
		if (kf_word_is_annotation(word) || is_typeof(word)) {
			typed |= is_typeof(word);
			at += is_call;
		} else if (kf_word_introduces_tag(word)) {
			typed = false;
			name = NULL;
		} else if (!typed || kf_word_is_basic_type(word)) {
			typed = true;
			name = NULL;
		} else if (is_call && (!name || likeness(word) >= likeness(name->token) ||
				       at[-1].token->kind == KF_TOKEN_SIGN)) {
			*is_function = true;
			return at;
		} else if (!name || likeness(word) == 3 || likeness(word) > likeness(name->token)) {
			name = at;
		}
	}
	return name;
}
