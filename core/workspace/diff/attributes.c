#include "workspace/diff/attributes.h"

#include <fnmatch.h>
#include <string.h>

#include "base/text.h"
#include "base/util.h"

/* Git skips longer lines too. */
#define LONGEST_LINE 2047

typedef struct {
	char *pattern;
	char *language;
	int treatment;
} rule;

struct kf_attributes {
	const kf_tree *tree;
	GHashTable *rules; /* for each folder met so far */
};

static void rule_free(void *data)
{
	rule *self = data;

	g_free(self->pattern);
	g_free(self->language);
	g_free(self);
}

kf_attributes *kf_attributes_new(const kf_tree *tree)
{
	kf_attributes *attributes = g_new(kf_attributes, 1);

	attributes->tree = tree;
	attributes->rules = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
						  (GDestroyNotify)g_ptr_array_unref);
	return attributes;
}

void kf_attributes_free(kf_attributes *attributes)
{
	g_hash_table_unref(attributes->rules);
	g_free(attributes);
}

static void parse_word(const char *pattern, const char *word, GPtrArray *rules)
{
	rule found = { .treatment = KF_DIFF_BY_CONTENT };

	if (g_str_has_prefix(word, "diff="))
		found.language = g_strdup(word + strlen("diff="));
	else if (g_str_equal(word, "diff"))
		found.treatment = KF_DIFF_AS_TEXT;
	else if (g_str_equal(word, "-diff") || g_str_equal(word, "binary"))
		found.treatment = KF_DIFF_AS_BINARY;
	else if (!g_str_equal(word, "!diff"))
		return;
	found.pattern = g_strdup(pattern);
	g_ptr_array_add(rules, g_memdup2(&found, sizeof(found)));
}

static void parse_rules(const char *text, GPtrArray *rules)
{
	g_auto(GStrv) lines = g_strsplit(text + kf_text_bom_length(text, strlen(text)), "\n", -1);

	for (GStrv line = lines; *line; line++) {
		g_auto(GStrv) words = g_strsplit_set(g_strstrip(*line), " \t", -1);

		if (!**line || **line == '#' || strlen(*line) > LONGEST_LINE)
			continue;
		for (GStrv word = words + 1; *word; word++)
			parse_word(words[0], *word, rules);
	}
}

/* FOLDER is "" or ends in a slash. */
static const GPtrArray *rules_in(kf_attributes *attributes, const char *folder, GError **error)
{
	GPtrArray *rules = g_hash_table_lookup(attributes->rules, folder);
	kf_tree_entry entry;

	if (rules)
		return rules;
	rules = g_ptr_array_new_with_free_func(rule_free);
	g_hash_table_insert(attributes->rules, g_strdup(folder), rules);

	g_autofree char *path = g_strconcat(folder, ".gitattributes", NULL);
	if (!kf_tree_stat(attributes->tree, path, &entry, error))
		return NULL;
	if (entry.mode != KFLOW_MODE_FILE && entry.mode != KFLOW_MODE_EXECUTABLE)
		return rules;

	g_autoptr(GBytes) content = kf_tree_read_id(attributes->tree, entry.id, error);
	if (!content)
		return NULL;
	if (g_bytes_get_size(content))
		parse_rules(g_bytes_get_data(content, NULL), rules);
	return rules;
}

/* Name by name, where "**" stands for any number of folders. It goes back to the last one only. */
static bool names_match(GStrv patterns, GStrv names)
{
	GStrv after_stars = NULL, retry = NULL;

	while (*names) {
		if (*patterns && g_str_equal(*patterns, "**")) {
			after_stars = ++patterns;
			retry = names;
		} else if (*patterns && fnmatch(*patterns, *names, 0) == 0) {
			patterns++;
			names++;
		} else if (after_stars) {
			patterns = after_stars;
			names = ++retry;
		} else {
			return false;
		}
	}
	return !*patterns;
}

/* PATH is relative to the folder of the rule. A pattern with no slash fits at any depth. */
static bool matches(const char *pattern, const char *path)
{
	const char *slash = strrchr(path, '/');

	if (!strchr(pattern, '/'))
		return fnmatch(pattern, slash ? slash + 1 : path, 0) == 0;

	g_auto(GStrv) patterns = g_strsplit(pattern + (*pattern == '/'), "/", -1);
	g_auto(GStrv) names = g_strsplit(path, "/", -1);
	return names_match(patterns, names);
}

bool kf_attributes_get(kf_attributes *attributes, const char *path, kf_diff_style *style,
		       GError **error)
{
	*style = (kf_diff_style){ KF_DIFF_BY_CONTENT, NULL };

	/* Deeper files and later lines win. */
	for (const char *rest = path;; rest++) {
		g_autofree char *folder = g_strndup(path, rest - path);
		const GPtrArray *rules = rules_in(attributes, folder, error);

		if (!rules)
			return false;
		kf_each(const rule, candidate, rules)
			if (matches(candidate->pattern, rest))
				*style = (kf_diff_style){ candidate->treatment,
							  candidate->language };
		rest = strchr(rest, '/');
		if (!rest)
			return true;
	}
}
