#include "attributes.h"

#include <string.h>

#include "lib/tree/path.h"

#define BLANKS " \t\r"
#define MACRO_PREFIX "[attr]"

typedef struct {
	char *pattern;
	const char *diff; /* interned */
} rule;

struct attributes {
	attributes_reader *read;
	void *data;
	GMutex lock;
	GHashTable *rules;  /* folder -> GArray of rule */
	GHashTable *macros; /* name -> what it makes of "diff" */
};

attributes *attributes_new(attributes_reader *read, void *data)
{
	attributes *all = g_new(attributes, 1);

	all->read = read;
	all->data = data;
	g_mutex_init(&all->lock);
	all->rules = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
					   (GDestroyNotify)g_array_unref);
	all->macros = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_hash_table_insert(all->macros, g_strdup("binary"), DIFF_BINARY);
	g_hash_table_insert(all->macros, g_strdup("diff"), DIFF_TEXT);
	g_hash_table_insert(all->macros, g_strdup("-diff"), DIFF_BINARY);
	g_hash_table_insert(all->macros, g_strdup("!diff"), DIFF_UNSPECIFIED);
	return all;
}

void attributes_free(attributes *all)
{
	g_hash_table_unref(all->rules);
	g_hash_table_unref(all->macros);
	g_mutex_clear(&all->lock);
	g_free(all);
}

static void rule_clear(void *item)
{
	g_free(((rule *)item)->pattern);
}

/* What a list of attributes makes of "diff", or NULL if it says nothing about it. */
static const char *parse_diff(const attributes *all, const char *list)
{
	g_auto(GStrv) words = g_strsplit_set(list, BLANKS, -1);
	const char *diff = NULL;

	for (char **word = words; *word; word++) {
		if (g_str_has_prefix(*word, "diff="))
			diff = g_intern_string(*word + strlen("diff="));
		else if (g_hash_table_contains(all->macros, *word))
			diff = g_hash_table_lookup(all->macros, *word);
	}
	return diff;
}

static char *parse_pattern(const char **line)
{
	const char *start = *line, *quote = *start == '"' ? strchr(start + 1, '"') : NULL;

	if (!quote || quote[-1] == '\\') {
		*line += strcspn(start, BLANKS);
		return g_strndup(start, *line - start);
	}

	g_autofree char *escaped = g_strndup(start + 1, quote - start - 1);
	*line = quote + 1;
	return g_strcompress(escaped);
}

static void parse_line(attributes *all, GArray *rules, const char *line, bool at_root)
{
	g_autofree char *pattern = parse_pattern(&line);
	const char *diff = parse_diff(all, line);

	if (!diff || *pattern == '#' || *pattern == '!')
		return;
	if (!g_str_has_prefix(pattern, MACRO_PREFIX)) {
		rule added = { g_steal_pointer(&pattern), diff };

		g_array_append_val(rules, added);
	} else if (at_root) {
		g_hash_table_insert(all->macros, g_strdup(pattern + strlen(MACRO_PREFIX)),
				    (char *)diff);
	}
}

static GArray *parse_file(attributes *all, const char *text, bool at_root)
{
	static const char bom[] = "\xef\xbb\xbf";
	g_auto(GStrv) lines =
		g_strsplit(text + g_str_has_prefix(text, bom) * strlen(bom), "\n", -1);
	GArray *rules = g_array_new(FALSE, FALSE, sizeof(rule));

	g_array_set_clear_func(rules, rule_clear);
	for (char **line = lines; *line; line++)
		parse_line(all, rules, *line + strspn(*line, BLANKS), at_root);
	return rules;
}

static const GArray *rules_in(attributes *all, const char *folder)
{
	GArray *rules = g_hash_table_lookup(all->rules, folder);

	if (rules)
		return rules;

	g_autofree char *path = g_build_filename(folder, ".gitattributes", NULL);
	g_autofree char *text = all->read(path, all->data);
	rules = parse_file(all, text ? text : "", !*folder);
	g_hash_table_insert(all->rules, g_strdup(folder), rules);
	return rules;
}

static bool applies(const char *pattern, const char *path)
{
	if (!strchr(pattern, '/'))
		return kf_path_matches(pattern, kf_path_name(path), false);
	return kf_path_matches(pattern + (*pattern == '/'), path, false);
}

/* The nearest file wins, and within it the last line. */
const char *attributes_diff(attributes *all, const char *path)
{
	g_autoptr(GMutexLocker) locked G_GNUC_UNUSED = g_mutex_locker_new(&all->lock);
	g_autofree char *folder = g_strdup(path);

	rules_in(all, ""); /* for its macros, which the others may use */
	for (char *slash = folder; slash;) {
		slash = strrchr(folder, '/');
		*(slash ? slash : folder) = '\0';

		const GArray *rules = rules_in(all, folder);
		const char *below = slash ? path + (slash - folder) + 1 : path;
		for (unsigned i = rules->len; i--;)
			if (applies(g_array_index(rules, rule, i).pattern, below))
				return g_array_index(rules, rule, i).diff;
	}
	return DIFF_UNSPECIFIED;
}
