/* Lists that are one string, with spaces between the items. */
#pragma once

#include "lib/mbox/span.h"

/* Takes the first word off LIST. It is empty if there is none. */
kf_span kf_words_take(const char **list);

/* Declares WORD, a kf_span, and visits each of LIST. */
#define kf_each_word(WORD, LIST)                                                \
	for (const char *WORD##_rest = (LIST); WORD##_rest; WORD##_rest = NULL) \
		for (kf_span WORD; ((WORD) = kf_words_take(&WORD##_rest)).size;)

bool kf_words_have(const char *list, kf_span word);
bool kf_words_overlap(const char *a, const char *b);

/* Adds WORD unless it is there, has white space in it, or the list is at its limit of 4 KiB. */
void kf_words_add(GString *list, kf_span word);
/* Adds the first group of each match of PATTERN, a literal, in TEXT. */
void kf_words_add_matches(GString *list, const char *pattern, const char *text);
