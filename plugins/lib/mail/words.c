#include "lib/mail/words.h"

#include "lib/crash/pattern.h"

#define LONGEST_LIST 4096

kf_span kf_words_take(const char **list)
{
	const char *start = *list + strspn(*list, " ");

	*list = start + strcspn(start, " ");
	return (kf_span){ start, *list - start };
}

bool kf_words_have(const char *list, kf_span word)
{
	kf_each_word(item, list)
		if (kf_span_equal(item, word))
			return true;
	return false;
}

bool kf_words_overlap(const char *a, const char *b)
{
	kf_each_word(word, a)
		if (kf_words_have(b, word))
			return true;
	return false;
}

void kf_words_add(GString *list, kf_span word)
{
	if (!word.size || list->len + word.size >= LONGEST_LIST)
		return;
	for (size_t i = 0; i < word.size; i++)
		if (g_ascii_isspace(word.at[i]))
			return;
	if (kf_words_have(list->str, word))
		return;
	if (list->len)
		g_string_append_c(list, ' ');
	kf_span_append(list, word);
}

void kf_words_add_matches(GString *list, const char *pattern, const char *text)
{
	const char *end = text + strlen(text);
	kf_groups match;

	while (kf_pattern_search(pattern, text, end - text, &match)) {
		kf_words_add(list, (kf_span){ match.start[1], match.length[1] });
		text = match.start[0] + match.length[0];
	}
}
