#include "terms.h"

#include <string.h>

#define MOST_TERMS 400
#define LEADS 3
#define FUNCTIONS_PER_STACK 24
#define SHORTEST_WORD 2
#define LONGEST_WORD 24

static void free_term(void *data)
{
	g_free(((term *)data)->text);
	g_free(data);
}

char *term_text(term_kind kind, const char *name)
{
	g_autofree char *lower = g_ascii_strdown(name, -1);

	g_strcanon(lower, G_CSET_a_2_z G_CSET_DIGITS "_/.+-", '_');
	return g_strdup_printf("%c:%s", kind, lower);
}

void terms_add(terms *set, term_kind kind, const char *name, double weight)
{
	if (!name || !*name)
		return;

	g_autofree char *text = term_text(kind, name);
	term *known = g_hash_table_lookup(set->by_text, text);

	if (known) {
		known->weight = MAX(known->weight, weight);
	} else if (set->list->len < MOST_TERMS) {
		known = g_new(term, 1);
		*known = (term){ g_steal_pointer(&text), weight };
		g_ptr_array_add(set->list, known);
		g_hash_table_insert(set->by_text, known->text, known);
	}
}

static bool is_word(const char *text, size_t length)
{
	bool is_address = length > 6 && strspn(text, G_CSET_DIGITS "abcdef") >= length;

	return length >= SHORTEST_WORD && length <= LONGEST_WORD && !is_address &&
	       strspn(text, G_CSET_DIGITS) < length && !g_str_has_prefix(text, "0x");
}

GStrv words_of(const char *text)
{
	g_autoptr(GStrvBuilder) words = g_strv_builder_new();
	g_autofree char *lower = g_ascii_strdown(text, -1);

	for (char *at = lower, *end = at + strlen(at); at < end; at++) {
		size_t length = strspn(at, G_CSET_a_2_z G_CSET_DIGITS);

		at[length] = '\0';
		if (is_word(at, length))
			g_strv_builder_add(words, at);
		at += length;
	}
	return g_strv_builder_end(words);
}

void terms_add_words(terms *set, const char *text, double weight)
{
	g_auto(GStrv) words = words_of(text);

	for (char **word = words; *word; word++)
		terms_add(set, TERM_WORD, *word, weight);
}

/* A frame counts for less the further it lies from the fault. */
static void add_functions(terms *set, const GPtrArray *stack, double weight)
{
	for (unsigned i = 0, depth = 0; i < stack->len && depth < FUNCTIONS_PER_STACK; i++) {
		const kf_frame *frame = stack->pdata[i];
		bool is_telling = frame_is_telling(frame);

		terms_add(set, TERM_FUNCTION, frame->function,
			  weight * (is_telling ? 1 : 0.3) / (1 + 0.2 * depth));
		depth += is_telling;
	}
}

static void add_leads(terms *set, const evidence *seen, stack_kind kind, double weight)
{
	g_autoptr(GPtrArray) leads = evidence_leads(seen, kind, LEADS);

	for (unsigned i = 0; i < leads->len; i++) {
		g_autofree char *folder = g_path_get_dirname(leads->pdata[i]);

		terms_add(set, TERM_LEAD, leads->pdata[i], weight / (1 + i));
		terms_add(set, TERM_FOLDER, folder, weight / (1 + i));
	}
}

terms *terms_of(const evidence *seen)
{
	const GPtrArray *places = seen->stacks[STACK_ALL];
	terms *set = g_new(terms, 1);

	set->list = g_ptr_array_new_with_free_func(free_term);
	set->by_text = g_hash_table_new(g_str_hash, g_str_equal);
	terms_add(set, TERM_BLAMED, seen->function, 2);
	terms_add(set, TERM_GUILTY, seen->guilty, 1);
	terms_add(set, TERM_LEAD, seen->guilty, 1);
	terms_add_words(set, seen->title, 0.6);
	for (stack_kind kind = 0; kind < STACK_COUNT; kind++) {
		double weight = kind == STACK_MAIN ? 1 : kind == STACK_ALL ? 0.4 : 0.7;

		add_leads(set, seen, kind, weight);
		add_functions(set, seen->stacks[kind], weight);
	}
	for (unsigned i = 0; i < places->len; i++)
		terms_add(set, TERM_PATH, ((kf_frame *)places->pdata[i])->file, 0.2);
	terms_add_words(set, seen->message, 0.3);
	return set;
}

void terms_free(terms *set)
{
	if (!set)
		return;
	g_hash_table_unref(set->by_text);
	g_ptr_array_unref(set->list);
	g_free(set);
}

char *terms_join(const terms *set)
{
	GString *joined = g_string_new(NULL);

	for (unsigned i = 0; i < set->list->len; i++)
		g_string_append_c(g_string_append(joined, ((term *)set->list->pdata[i])->text),
				  ' ');
	return g_string_free(joined, FALSE);
}
