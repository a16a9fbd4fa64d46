#include "trajectory/terms.h"

#include <string.h>

#include "base/util.h"

/* The index splits text at all but these, so a path or an identifier is a phrase of its parts. */
#define LETTER "[\\pL\\pN\\p{Co}]"
#define GAP "[^\\pL\\pN\\p{Co}]+"
#define CHARACTERS_BEFORE 30
#define CHARACTERS_AFTER 100

struct kf_terms {
	GString *query;
	GPtrArray *patterns; /* of GRegex: all the terms in a row, then each alone */
};

static void add_pattern(kf_terms *terms, int position, const char *words)
{
	g_autofree char *pattern = g_strconcat("(?<!" LETTER ")", words, NULL);
	GRegex *regex = g_regex_new(pattern, G_REGEX_CASELESS | G_REGEX_OPTIMIZE, 0, NULL);

	/* A whole pasted log is too long for PCRE, and is located by its words. */
	if (regex)
		g_ptr_array_insert(terms->patterns, position, regex);
}

/* Adds the term to the query, and returns a pattern for it, or NULL if it has no word. */
static char *add_term(kf_terms *terms, const char *term)
{
	g_autofree char *padded = g_strconcat(" ", term, " ", NULL);
	g_auto(GStrv) parts = g_regex_split_simple(GAP, padded, 0, 0);
	g_autofree char *joined = g_strjoinv(" ", parts);
	g_auto(GStrv) words = g_strsplit(g_strstrip(joined), " ", -1);

	if (!*words)
		return NULL;

	g_autofree char *pattern = g_strjoinv(GAP, words);
	bool is_prefix = g_regex_match_simple(LETTER "_?\\*$", term, 0, 0);

	g_string_append_printf(terms->query, "\"%s\"%s ", joined, is_prefix ? "*" : "");
	return g_strconcat(pattern, is_prefix ? LETTER "*" : "(?!" LETTER ")", NULL);
}

kf_terms *kf_terms_parse(const char *text)
{
	g_autofree char *valid = g_utf8_make_valid(text, -1);
	g_autoptr(GRegex) term = g_regex_new("\"[^\"]*\"|[^\\s\"]+", 0, 0, NULL);
	g_autoptr(GString) in_a_row = g_string_new(NULL);
	g_autoptr(GMatchInfo) match = NULL;
	kf_terms *terms = g_new0(kf_terms, 1);

	terms->query = g_string_new(NULL);
	terms->patterns = g_ptr_array_new_with_free_func((GDestroyNotify)g_regex_unref);
	for (g_regex_match(term, valid, 0, &match); g_match_info_matches(match);
	     g_match_info_next(match, NULL)) {
		g_autofree char *found = g_match_info_fetch(match, 0);
		g_autofree char *pattern = add_term(terms, found);

		if (pattern) {
			add_pattern(terms, -1, pattern);
			g_string_append_printf(in_a_row, "%s%s", in_a_row->len ? GAP : "", pattern);
		}
	}
	if (terms->patterns->len > 1)
		add_pattern(terms, 0, in_a_row->str);
	return terms;
}

void kf_terms_free(kf_terms *terms)
{
	g_string_free(terms->query, TRUE);
	g_ptr_array_unref(terms->patterns);
	g_free(terms);
}

const char *kf_terms_query(const kf_terms *terms)
{
	return terms->query->str;
}

static json_t *describe(const char *field, const char *text, const char *start, const char *end)
{
	const char *from = start, *to = end;

	for (int i = 0; i < CHARACTERS_BEFORE && from > text && from[-1] != '\n'; i++)
		from = g_utf8_prev_char(from);
	for (int i = 0; i < CHARACTERS_AFTER && *to && *to != '\n'; i++)
		to = g_utf8_next_char(to);

	const char *lead = from > text && from[-1] != '\n' ? "..." : "";
	from += strspn(from, " \t");
	return json_pack("{s:s, s:o, s:s%}", "field", field, "snippet",
			 json_sprintf("%s%.*s%s", lead, (int)(to - from), from,
				      *to && *to != '\n' ? "..." : ""),
			 "match", start, (size_t)(end - start));
}

static json_t *locate_in_text(const GRegex *pattern, const char *field, const char *text)
{
	g_autoptr(GMatchInfo) match = NULL;
	int start, end;

	if (!g_regex_match(pattern, text, 0, &match) ||
	    !g_match_info_fetch_pos(match, 0, &start, &end))
		return NULL;
	return describe(field, text, text + start, text + end);
}

static json_t *locate(const GRegex *pattern, const char *field, const json_t *value)
{
	g_autofree char *number = json_is_integer(value) ? kf_json_dump(value) : NULL;
	json_t *found;

	if (number || json_is_string(value))
		return locate_in_text(pattern, field, number ?: json_string_value(value));
	kf_json_each(item, value)
		if ((found = locate(pattern, field, item)))
			return found;
	kf_json_each_member(member, value) {
		g_autofree char *inner = g_strconcat(field, ".", kf_json_key(member), NULL);

		if ((found = locate(pattern, inner, member)))
			return found;
	}
	return NULL;
}

json_t *kf_terms_locate(const kf_terms *terms, const json_t *span)
{
	static const char *const columns[] = { "error",    "results",     "reply", "args", "prompt",
					       "thoughts", "instruction", "name",  "model" };

	kf_each(const GRegex, pattern, terms->patterns) {
		for (size_t i = 0; i < G_N_ELEMENTS(columns); i++) {
			json_t *found =
				locate(pattern, columns[i], json_object_get(span, columns[i]));

			if (found)
				return found;
		}
	}
	/* A phrase can run on from one value into the next. */
	return json_pack("{s:s, s:s, s:s}", "field", "", "snippet", "", "match", "");
}
