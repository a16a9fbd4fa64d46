#include "lib/c/words.h"

#include <string.h>

bool kf_token_is_any(const kf_token *token, const char *const *words)
{
	while (*words && (**words != *token->text || !kf_token_is(token, *words)))
		words++;
	return *words;
}

bool kf_token_starts_with(const kf_token *token, const char *prefix)
{
	return *token->text == *prefix && token->length >= strlen(prefix) &&
	       memcmp(token->text, prefix, strlen(prefix)) == 0;
}

bool kf_token_is_name(const kf_token *token)
{
	return token->kind == KF_TOKEN_WORD && !g_ascii_isdigit(*token->text);
}

bool kf_word_is_upper_case(const kf_token *word)
{
	for (unsigned i = 0; i < word->length; i++)
		if (g_ascii_islower(word->text[i]))
			return false;
	return true;
}

bool kf_word_introduces_tag(const kf_token *word)
{
	return IS_ANY(word, "struct", "union", "enum");
}

bool kf_word_is_basic_type(const kf_token *word)
{
	return IS_ANY(word, "int", "unsigned", "char", "long", "void", "short", "signed", "float",
		      "double", "_Bool", "__signed__");
}

bool kf_word_is_annotation(const kf_token *word)
{
	if (*word->text != '_')
		return IS_ANY(word, "static", "const", "extern", "typedef", "volatile", "inline",
			      "register", "restrict", "asm", "asmlinkage", "noinline", "notrace");
	return kf_token_starts_with(word, "____cacheline_") ||
	       kf_token_starts_with(word, "__cacheline_") ||
	       kf_token_starts_with(word, "__page_aligned_") ||
	       IS_ANY(word, "__attribute__", "__attribute", "__asm__", "__extension__", "__aligned",
		      "__section", "__packed", "__printf", "__scanf", "__alloc_size",
		      "__realloc_size", "__acquires", "__releases", "__must_hold", "__counted_by",
		      "__user", "__iomem", "__rcu", "__percpu", "__bitwise", "__force", "__init",
		      "__exit", "__initdata", "__initconst", "__read_mostly", "__ro_after_init",
		      "__maybe_unused", "__always_unused", "__used", "__weak", "__visible",
		      "__must_check", "__randomize_layout", "__private", "__nonstring");
}
