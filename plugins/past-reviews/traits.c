#include "traits.h"

#include "lib/crash/pattern.h"
#include "lib/each.h"

#define SHORTEST_WORD 3
#define LONGEST_WORD 40
#define LONGEST_MESSAGE 3000
#define MOST_TRAITS 2000
#define DEEPEST_FOLDER 3

typedef struct {
	GHashTable *vocabulary, *seen;
	GArray *traits;
} gathering;

GHashTable *vocabulary_new(void)
{
	return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

static void add(gathering *into, trait_kind kind, kf_span name)
{
	char key[LONGEST_WORD + 2] = { (char)('0' + kind) };

	if (into->traits->len >= MOST_TRAITS)
		return;
	for (size_t i = 0; i < MIN(name.size, LONGEST_WORD); i++)
		key[i + 1] = g_ascii_tolower(name.at[i]);

	void *number = g_hash_table_lookup(into->vocabulary, key);
	if (!number) {
		number = GUINT_TO_POINTER(g_hash_table_size(into->vocabulary) + 1);
		g_hash_table_insert(into->vocabulary, g_strdup(key), number);
	}

	trait new = { GPOINTER_TO_UINT(number) - 1, kind };
	if (g_hash_table_add(into->seen, number))
		g_array_append_val(into->traits, new);
}

static void add_number(gathering *into, trait_kind kind, char what, unsigned number)
{
	char name[] = { what, (char)('a' + number % 26), (char)('a' + number / 26) };

	add(into, kind, (kf_span){ name, sizeof(name) });
}

/* A name such as spin_lock_bh gives each of its words. */
static void add_words(gathering *into, trait_kind kind, kf_span text)
{
	size_t start = 0;

	for (size_t at = 0; at <= text.size; at++) {
		if (at < text.size && g_ascii_isalpha(text.at[at]))
			continue;
		if (at - start >= SHORTEST_WORD)
			add(into, kind, (kf_span){ text.at + start, at - start });
		start = at + 1;
	}
}

static void add_folders(gathering *into, const char *path)
{
	size_t end = 0;

	for (unsigned depth = 0; depth < DEEPEST_FOLDER && path[end]; depth++) {
		end += 1 + strcspn(path + end + 1, "/");
		add(into, TRAIT_FOLDER, (kf_span){ path, end });
	}
}

static void add_message(gathering *into, const patch_text *patch, const kf_taxonomy *taxonomy)
{
	/* Without logs and tags. */
	g_autofree char *prose =
		kf_pattern_replace("(?m)^(?:[ \\t]|\\S+: |.*\\+0x).*\\n?", patch->message, "");
	g_autofree char *opening =
		g_strdup_printf("%s.\n\n%.*s", patch->title, LONGEST_MESSAGE, prose);
	g_autoptr(kf_review) own = kf_taxonomy_review(taxonomy, opening);

	for (unsigned i = 0; i < kf_rules_count(taxonomy->categories); i++)
		if (own->categories & KF_CLASS_BIT(i))
			add_number(into, TRAIT_TOPIC, 'c', i);
	add_number(into, TRAIT_SHAPE, 'f', strstr(patch->message, "Fixes:") != NULL);
	add_number(into, TRAIT_SHAPE, 'm', MIN(g_bit_storage(strlen(prose) + 1), 12));
	add_number(into, TRAIT_SHAPE, 's', patch->is_in_series);
	add_words(into, TRAIT_TITLE, (kf_span){ patch->title, strlen(patch->title) });
	add_words(into, TRAIT_MESSAGE, (kf_span){ prose, MIN(strlen(prose), LONGEST_MESSAGE) });
}

static void add_diff(gathering *into, const char *diff)
{
	g_autoptr(GPtrArray) files = kf_hunks_parse(diff);
	unsigned changed = 0;

	kf_each(const kf_patched_file, file, files) {
		add_folders(into, file->path);
		kf_each_line(line, file) if (line->sign == '+' || line->sign == '-')
		{
			add_words(into, TRAIT_CODE, line->text);
			changed++;
		}
	}
	add_number(into, TRAIT_SHAPE, 'd', MIN(g_bit_storage(changed + 1), 7));
}

GArray *traits_of(const patch_text *patch, const kf_taxonomy *taxonomy, GHashTable *vocabulary)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	gathering into = { vocabulary, seen, g_array_new(FALSE, FALSE, sizeof(trait)) };

	add_message(&into, patch, taxonomy);
	add_diff(&into, patch->diff);
	return into.traits;
}
