/* Whether two patches are one piece of work. */
#include "ingest/life/life.h"

/* Titles such as "net: fix a leak" come again over the years. */
#define LONGEST_PAUSE DAYS(365)
#define ALIKE 0.5

bool close_in_time(gint64 a, gint64 b)
{
	return !a || !b || ABS(a - b) <= LONGEST_PAUSE;
}

static GHashTable *words_of(const char *text)
{
	GHashTable *words = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

	while (*text) {
		size_t length = strspn(text, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_");

		if (length)
			g_hash_table_add(words, g_ascii_strdown(text, length));
		text += MAX(length, 1);
	}
	return words;
}

double similarity(const char *a, const char *b)
{
	g_autoptr(GHashTable) first = words_of(a);
	g_autoptr(GHashTable) second = words_of(b);
	unsigned common = 0;
	GHashTableIter each;

	g_hash_table_iter_init(&each, first);
	for (void *word; g_hash_table_iter_next(&each, &word, NULL);)
		common += g_hash_table_contains(second, word);
	return common ? (double)common /
				(g_hash_table_size(first) + g_hash_table_size(second) - common)
		      : 0;
}

bool texts_alike(life *bug, mail *a, mail *b)
{
	const kf_email *first = read_whole(bug, a), *second = read_whole(bug, b);

	return similarity(first->body, second->body) + similarity(first->diff, second->diff) >=
	       2 * ALIKE;
}

bool read_alike(life *bug, mail *a, mail *b)
{
	return kf_words_overlap(a->email->files, b->email->files) &&
	       (similarity(a->email->title, b->email->title) >= ALIKE || texts_alike(bug, a, b));
}
