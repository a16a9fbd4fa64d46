/* make's functions. One that is not here gives an unknown. */
#include <string.h>

#include "lib/make/state.h"
#include "lib/tree/path.h"

typedef struct {
	const char *start[MOST_ARGUMENTS], *end[MOST_ARGUMENTS];
	unsigned count;
} arguments;

/* What becomes of one word, given the function's other arguments. */
typedef const char *word_function(kf_make *m, const char *first, const char *second,
				  const char *word);

static bool fits(const char *pattern, const char *word)
{
	const char *percent = strchr(pattern, '%');

	if (!percent)
		return strcmp(pattern, word) == 0;
	return strlen(word) + 1 >= strlen(pattern) &&
	       strncmp(pattern, word, percent - pattern) == 0 &&
	       g_str_has_suffix(word, percent + 1);
}

const char *kf_make_substitute(kf_pool *pool, const char *pattern, const char *replacement,
			       const char *word)
{
	const char *from = strchr(pattern, '%'), *to = strchr(replacement, '%');

	if (!fits(pattern, word))
		return NULL;
	if (!from || !to)
		return replacement;

	g_autofree char *text = g_strdup_printf("%.*s%.*s%s", (int)(to - replacement), replacement,
						(int)(strlen(word) + 1 - strlen(pattern)),
						word + (from - pattern), to + 1);
	return kf_pool_text(pool, text, strlen(text));
}

static const char *patsubst(kf_make *m, const char *from, const char *to, const char *word)
{
	const char *replaced = kf_make_substitute(m->pool, from, to, word);

	return replaced ? replaced : word;
}

static const char *subst(kf_make *m, const char *from, const char *to, const char *word)
{
	const char *result = "";

	for (const char *found; *from && (found = strstr(word, from)) && !kf_make_is_spent(m);
	     word = found + strlen(from)) {
		result = kf_make_join(m, result, "", kf_pool_text(m->pool, word, found - word));
		result = kf_make_join(m, result, "", to);
	}
	return kf_make_join(m, result, "", word);
}

static const char *filter(kf_make *m, const char *patterns, G_GNUC_UNUSED const char *second,
			  const char *word)
{
	kf_value each = kf_value_words(m, kf_value_of(m, patterns));

	for (unsigned i = 0; i < each.count; i++)
		if (fits(each.parts[i].text, word))
			return word;
	return "";
}

static const char *filter_out(kf_make *m, const char *patterns, const char *second,
			      const char *word)
{
	return *filter(m, patterns, second, word) ? "" : word;
}

static const char *addprefix(kf_make *m, const char *prefix, G_GNUC_UNUSED const char *second,
			     const char *word)
{
	return kf_make_join(m, prefix, "", word);
}

static const char *addsuffix(kf_make *m, const char *suffix, G_GNUC_UNUSED const char *second,
			     const char *word)
{
	return kf_make_join(m, word, "", suffix);
}

static const char *notdir(G_GNUC_UNUSED kf_make *m, G_GNUC_UNUSED const char *first,
			  G_GNUC_UNUSED const char *second, const char *word)
{
	return kf_path_name(word);
}

static const char *keep(G_GNUC_UNUSED kf_make *m, G_GNUC_UNUSED const char *first,
			G_GNUC_UNUSED const char *second, const char *word)
{
	return word;
}

static kf_value map_words(kf_make *m, word_function *apply, kf_value firsts, kf_value seconds,
			  kf_value list)
{
	kf_value words = kf_value_words(m, list), result = { 0 };

	firsts = kf_value_cases(m, firsts);
	seconds = kf_value_cases(m, seconds);
	for (unsigned i = 0; i < firsts.count * seconds.count && !kf_make_is_spent(m); i++) {
		const kf_part *first = &firsts.parts[i / seconds.count];
		const kf_part *second = &seconds.parts[i % seconds.count];
		const kf_condition *when = kf_and(m->pool, first->when, second->when);

		for (unsigned j = 0; j < words.count && !kf_make_is_spent(m); j++) {
			const char *word = words.parts[j].text;
			bool is_known =
				!kf_make_is_unknown(word) && !kf_make_is_unknown(first->text);

			kf_value_add(m, &result, kf_and(m->pool, when, words.parts[j].when),
				     is_known ? apply(m, first->text, second->text, word)
					      : KF_MAKE_UNKNOWN);
		}
	}
	return result;
}

kf_value kf_make_replace_ends(kf_make *m, kf_value value, const char *from, const char *to)
{
	const char *stem = strchr(from, '%') ? "" : "%";

	return map_words(m, patsubst, kf_value_of(m, kf_make_join(m, stem, "", from)),
			 kf_value_of(m, kf_make_join(m, stem, "", to)), value);
}

static kf_value argument(kf_make *m, const arguments *given, unsigned index)
{
	return index < given->count ? kf_make_expand(m, given->start[index], given->end[index])
				    : (kf_value){ 0 };
}

static kf_value call_if(kf_make *m, const arguments *given)
{
	const kf_condition *test = kf_value_is_set(m, argument(m, given, 0));
	kf_value result = { 0 };

	kf_value_extend(m, &result, test, argument(m, given, 1));
	kf_value_extend(m, &result, kf_not(m->pool, test), argument(m, given, 2));
	return result;
}

static kf_value call_or(kf_make *m, const arguments *given)
{
	const kf_condition *none_yet = &kf_always;
	kf_value result = { 0 };

	for (unsigned i = 0; i < given->count; i++) {
		kf_value value = argument(m, given, i);

		kf_value_extend(m, &result, none_yet, value);
		none_yet = kf_and(m->pool, none_yet, kf_not(m->pool, kf_value_is_set(m, value)));
	}
	return result;
}

static kf_value call_and(kf_make *m, const arguments *given)
{
	const kf_condition *all = &kf_always;
	kf_value result = { 0 };

	for (unsigned i = 0; i + 1 < given->count; i++)
		all = kf_and(m->pool, all, kf_value_is_set(m, argument(m, given, i)));
	kf_value_extend(m, &result, all, argument(m, given, given->count - 1));
	return result;
}

static kf_value call_foreach(kf_make *m, const arguments *given)
{
	kf_value name = argument(m, given, 0), result = { 0 };
	kf_value words = kf_value_words(m, argument(m, given, 1));

	if (name.count != 1)
		return kf_value_of(m, KF_MAKE_UNKNOWN);

	variable *item = kf_make_variable(m, name.parts[0].text), outer = *item;
	for (unsigned i = 0; i < words.count && !kf_make_is_spent(m); i++) {
		*item = (variable){ .value = kf_value_of(m, words.parts[i].text) };
		kf_value_extend(m, &result, words.parts[i].when, argument(m, given, 2));
	}
	*item = outer;
	return result;
}

static kf_value call_variable(kf_make *m, const arguments *given)
{
	static const char *const numbers[MOST_ARGUMENTS] = { "0", "1", "2", "3", "4",
							     "5", "6", "7", "8", "9" };
	variable values[MOST_ARGUMENTS], outer[MOST_ARGUMENTS];

	for (unsigned i = 0; i < MOST_ARGUMENTS; i++)
		values[i] = (variable){ .value = argument(m, given, i) };
	/* Kbuild's own, such as cc-option, ask the toolchain. */
	if (values->value.count != 1 ||
	    !g_hash_table_contains(m->variables, values->value.parts->text))
		return kf_value_of(m, KF_MAKE_UNKNOWN);

	for (unsigned i = 0; i < MOST_ARGUMENTS; i++) {
		outer[i] = *kf_make_variable(m, numbers[i]);
		*kf_make_variable(m, numbers[i]) = values[i];
	}
	kf_value result = kf_make_lookup(m, values->value.parts->text);
	for (unsigned i = 0; i < MOST_ARGUMENTS; i++)
		*kf_make_variable(m, numbers[i]) = outer[i];
	return result;
}

/* It is not followed, which does no harm where it only sets the flags of a tool. */
static kf_value call_eval(kf_make *m, const arguments *given)
{
	const char *start = given->start[0], *equals = kf_make_find(start, given->end[0], "=");

	m->is_partial |= equals == given->end[0] || !g_strstr_len(start, equals - start, "FLAGS_");
	return (kf_value){ 0 };
}

static const struct {
	const char *name;
	unsigned count; /* of arguments, at most. The last may hold commas */
	word_function *each_word;
	kf_value (*whole)(kf_make *m, const arguments *given);
} functions[] = {
	{ "addprefix", 2, addprefix, NULL },
	{ "addsuffix", 2, addsuffix, NULL },
	{ "and", MOST_ARGUMENTS, NULL, call_and },
	{ "call", MOST_ARGUMENTS, NULL, call_variable },
	{ "eval", 1, NULL, call_eval },
	{ "filter", 2, filter, NULL },
	{ "filter-out", 2, filter_out, NULL },
	{ "foreach", 3, NULL, call_foreach },
	{ "if", 3, NULL, call_if },
	{ "notdir", 1, notdir, NULL },
	{ "or", MOST_ARGUMENTS, NULL, call_or },
	{ "patsubst", 3, patsubst, NULL },
	{ "sort", 1, keep, NULL },
	{ "strip", 1, keep, NULL },
	{ "subst", 3, subst, NULL },
};

static arguments split_arguments(const char *text, const char *end, unsigned most)
{
	arguments given = { 0 };

	for (bool more = true; more; given.count++) {
		const char *stop = given.count + 1 < most ? kf_make_find(text, end, ",") : end;

		given.start[given.count] = text;
		given.end[given.count] = stop;
		more = stop < end;
		text = stop + more;
	}
	return given;
}

bool kf_make_call(kf_make *m, const char *text, const char *end, kf_value *result)
{
	const char *blank = kf_make_find(text, end, BLANKS);

	if (blank == end)
		return false;
	*result = kf_value_of(m, KF_MAKE_UNKNOWN);
	for (size_t i = 0; i < G_N_ELEMENTS(functions); i++) {
		unsigned count = functions[i].count;

		if (strncmp(functions[i].name, text, blank - text) != 0 ||
		    strlen(functions[i].name) != (size_t)(blank - text))
			continue;

		arguments given = split_arguments(blank, end, count);
		if (functions[i].whole) {
			*result = functions[i].whole(m, &given);
			break;
		}

		kf_value values[3] = { 0 };
		for (unsigned j = 0; j < count; j++)
			values[j + 1 == count ? 2 : j] = argument(m, &given, j);
		*result = map_words(m, functions[i].each_word, values[0], values[1], values[2]);
	}
	return true;
}
