#include "lib/taxonomy/rules.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <string.h>

#define FORMAT "1"
#define NAME_LETTERS G_CSET_a_2_z G_CSET_DIGITS "-_"

/* A rule is an OPENING condition and all others up to the next. */
typedef enum {
	OPENING,
	AND,
	UNLESS
} role;

typedef struct {
	role role;
	unsigned field;
	pcre2_code *code;
	bool optimised;
} condition;

typedef struct {
	kf_class public;
	GArray *conditions;
} class;

struct kf_rules {
	unsigned count;
	class classes[KF_CLASSES_MAX];
	pcre2_match_data *found;
};

G_GNUC_PRINTF(2, 3) static bool refuse(GError **error, const char *format, ...)
{
	va_list values;

	va_start(values, format);
	g_propagate_error(error, g_error_new_valist(KF_RULES_ERROR, 0, format, values));
	va_end(values);
	return false;
}

static void clear_condition(void *data)
{
	pcre2_code_free(((condition *)data)->code);
}

static bool add_class(kf_rules *rules, const char *line, GError **error)
{
	g_autofree char *name = g_ascii_strdown(line + 1, (gssize)strlen(line) - 2);

	g_strstrip(name);
	if (!g_str_has_suffix(line, "]") || !*name || name[strspn(name, NAME_LETTERS)])
		return refuse(error, "a class is named as in [use-after-free]");
	if (kf_rules_find(rules, name) >= 0)
		return refuse(error, "[%s] is there twice", name);
	if (rules->count == KF_CLASSES_MAX)
		return refuse(error, "a file has at most %d classes", KF_CLASSES_MAX);

	class *added = &rules->classes[rules->count++];

	added->public = (kf_class){ g_steal_pointer(&name), g_strdup(""), g_strdup("") };
	added->conditions = g_array_new(FALSE, FALSE, sizeof(condition));
	g_array_set_clear_func(added->conditions, clear_condition);
	return true;
}

static pcre2_code *compile(const char *pattern, GError **error)
{
	int reason;
	PCRE2_SIZE offset;
	PCRE2_UCHAR message[120];
	pcre2_code *code = pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED,
					 PCRE2_CASELESS | PCRE2_MULTILINE, &reason, &offset, NULL);

	if (!code) {
		pcre2_get_error_message(reason, message, sizeof(message));
		refuse(error, "%s, at byte %zu of the pattern", message, offset);
	}
	return code;
}

static bool add_condition(class *to, const char *const *fields, const char *key,
			  const char *pattern, GError **error)
{
	condition added = { .role = g_str_has_prefix(key, "and ")      ? AND
				    : g_str_has_prefix(key, "unless ") ? UNLESS
								       : OPENING };
	const char *field = added.role == OPENING ? key : strrchr(key, ' ') + 1;

	while (fields[added.field] && !g_str_equal(fields[added.field], field))
		added.field++;
	if (!fields[added.field]) {
		g_autofree char *known = g_strjoinv(", ", (char **)fields);

		return refuse(error, "'%s' is none of about, advice, %s", field, known);
	}
	if (added.role != OPENING && !to->conditions->len)
		return refuse(error, "'%s' needs a rule above it", key);
	if (!*pattern)
		return refuse(error, "'%s' has no pattern", key);
	added.code = compile(pattern, error);
	if (added.code)
		g_array_append_val(to->conditions, added);
	return added.code;
}

static bool set_text(char **text, const char *value)
{
	g_free(*text);
	*text = g_utf8_make_valid(value, -1);
	return true;
}

static bool read_line(kf_rules *rules, const char *const *fields, char *line, bool first,
		      GError **error)
{
	if (*line == '[' && !first)
		return add_class(rules, line, error);

	size_t key_length = strcspn(line, ":");
	g_autofree char *key = g_strchomp(g_ascii_strdown(line, key_length));
	const char *value = line[key_length] ? g_strchug(line + key_length + 1) : NULL;

	if (first && (!value || !g_str_equal(key, "format")))
		return refuse(error, "the file must begin with 'format: " FORMAT "'");
	if (first)
		return g_str_equal(value, FORMAT) ||
		       refuse(error, "this kflow reads format " FORMAT ", not '%s'", value);
	if (!value)
		return refuse(error, "expected [CLASS] or 'FIELD: PATTERN'");
	if (!rules->count)
		return refuse(error, "'%s' needs a [CLASS] above it", key);

	class *current = &rules->classes[rules->count - 1];

	if (g_str_equal(key, "about"))
		return set_text(&current->public.about, value);
	if (g_str_equal(key, "advice"))
		return set_text(&current->public.advice, value);
	return add_condition(current, fields, key, value, error);
}

kf_rules *kf_rules_parse(const char *text, const char *const *fields, GError **error)
{
	g_autoptr(kf_rules) rules = g_new0(kf_rules, 1);
	g_auto(GStrv) lines =
		g_strsplit(g_str_has_prefix(text, "\ufeff") ? text + 3 : text, "\n", 0);
	bool first = true;

	for (unsigned i = 0; lines[i]; i++) {
		char *line = g_strstrip(lines[i]);

		if (!*line || *line == '#')
			continue;
		if (!read_line(rules, fields, line, first, error)) {
			g_prefix_error(error, "line %u: ", i + 1);
			return NULL;
		}
		first = false;
	}
	if (!rules->count) {
		refuse(error, "it has no [CLASS]");
		return NULL;
	}
	rules->found = pcre2_match_data_create(1, NULL);
	return g_steal_pointer(&rules);
}

void kf_rules_free(kf_rules *rules)
{
	if (!rules)
		return;
	for (class *each = rules->classes; each < rules->classes + rules->count; each++) {
		g_free(each->public.name);
		g_free(each->public.about);
		g_free(each->public.advice);
		g_array_unref(each->conditions);
	}
	pcre2_match_data_free(rules->found);
	g_free(rules);
}

unsigned kf_rules_count(const kf_rules *rules)
{
	return rules->count;
}

const kf_class *kf_rules_class(const kf_rules *rules, unsigned index)
{
	return &rules->classes[index].public;
}

int kf_rules_find(const kf_rules *rules, const char *name)
{
	for (unsigned i = 0; i < rules->count; i++)
		if (g_str_equal(rules->classes[i].public.name, name))
			return i;
	return -1;
}

GStrv kf_rules_names(const kf_rules *rules, kf_classes set)
{
	g_autoptr(GStrvBuilder) names = g_strv_builder_new();

	for (unsigned i = 0; i < rules->count; i++)
		if (set & KF_CLASS_BIT(i))
			g_strv_builder_add(names, rules->classes[i].public.name);
	return g_strv_builder_end(names);
}

json_t *kf_rules_json(const kf_rules *rules, kf_classes set)
{
	g_auto(GStrv) names = kf_rules_names(rules, set);
	json_t *list = json_array();

	for (char **name = names; *name; name++)
		json_array_append_new(list, json_string(*name));
	return list;
}

static bool holds(const kf_rules *rules, condition *test, const char *const *texts)
{
	/* Not at load time: a tool that names one crash's type would spend longest on this. */
	if (!test->optimised)
		pcre2_jit_compile(test->code, PCRE2_JIT_COMPLETE);
	test->optimised = true;

	int found = pcre2_match(test->code, (PCRE2_SPTR)texts[test->field], PCRE2_ZERO_TERMINATED,
				0, 0, rules->found, NULL);

	return (found >= 0) != (test->role == UNLESS);
}

static bool belongs(const kf_rules *rules, const class *candidate, const char *const *texts)
{
	bool so_far = false;

	for (unsigned i = 0; i < candidate->conditions->len; i++) {
		condition *test = &g_array_index(candidate->conditions, condition, i);

		if (test->role == OPENING && so_far)
			break;
		if (test->role == OPENING || so_far)
			so_far = holds(rules, test, texts);
	}
	return so_far;
}

kf_classes kf_rules_match(const kf_rules *rules, const char *const *texts)
{
	kf_classes set = 0;

	for (unsigned i = 0; i < rules->count; i++)
		if (belongs(rules, &rules->classes[i], texts))
			set |= KF_CLASS_BIT(i);
	return set;
}

const kf_class *kf_rules_match_first(const kf_rules *rules, const char *const *texts)
{
	for (unsigned i = 0; i < rules->count; i++)
		if (belongs(rules, &rules->classes[i], texts))
			return &rules->classes[i].public;
	return NULL;
}
