/* A Makefile's lines: assignments, conditionals, includes and rules. */
#include <string.h>

#include "lib/make/state.h"
#include "lib/tree/path.h"

#define MOST_MEMORY ((size_t)64 << 20)
#define MOST_WORK 20000000 /* about ten times that of arch/riscv/Makefile, the costliest */
#define DEEPEST_INCLUDE 20

typedef struct {
	const kf_condition *outer; /* of the whole "if" */
	const kf_condition *left;  /* that no branch so far was taken */
} branching;

typedef struct {
	kf_make *m;
	const kf_condition *when;
	GArray *branchings;
	bool in_recipe, in_define;
} reader;

static bool include(kf_make *m, const char *path, const kf_condition *when);

kf_make *kf_make_new(const kf_make_setting *setting)
{
	kf_make *m = g_new0(kf_make, 1);

	m->setting = *setting;
	m->pool = setting->pool;
	m->pool_limit = kf_pool_size(m->pool) + MOST_MEMORY;
	m->work_limit = kf_pool_work(m->pool) + MOST_WORK;
	m->variables = g_hash_table_new(g_str_hash, g_str_equal);
	m->rules = g_array_new(FALSE, FALSE, sizeof(kf_make_rule));
	return m;
}

void kf_make_free(kf_make *make)
{
	g_hash_table_unref(make->variables);
	g_array_unref(make->rules);
	g_free(make);
}

void kf_make_set(kf_make *make, const char *name, const char *text)
{
	kf_make_variable(make, name)->value =
		kf_value_of(make, kf_pool_text(make->pool, text, strlen(text)));
}

void kf_make_inherit(kf_make *make, kf_make *parent)
{
	g_autoptr(GList) names = g_hash_table_get_keys(parent->variables);

	/* The pool is shared, and the work of other folders must not count against the parent. */
	parent->work_limit = kf_pool_work(parent->pool) + MOST_WORK;
	for (GList *name = names; name; name = name->next)
		if (kf_make_variable(parent, name->data)->is_exported)
			*kf_make_variable(make, name->data) =
				(variable){ kf_make_lookup(parent, name->data),
					    .is_exported = true };
}

kf_value kf_make_words(kf_make *make, const char *name, const char *suffix)
{
	return kf_value_words(make, kf_make_lookup(make, kf_make_join(make, name, "", suffix)));
}

const GArray *kf_make_rules(const kf_make *make)
{
	return make->rules;
}

bool kf_make_is_partial(const kf_make *make)
{
	return make->is_partial;
}

/* Passes over KEYWORD, unless it is the name of a variable that is being set. */
static bool take(const char **line, const char *keyword)
{
	if (**line != *keyword || !g_str_has_prefix(*line, keyword))
		return false;

	const char *after = *line + strlen(keyword), *next = after + strspn(after, BLANKS);
	if ((*after && next == after && *after != '(') || (*next && strchr("=:+?", *next)))
		return false;
	*line = next;
	return true;
}

static const kf_condition *read_equality(kf_make *m, const char *line, const char *end)
{
	const kf_condition *equal = &kf_never, *unknown = kf_condition_unknown(m->pool, line);
	const char *comma = kf_make_find(line, end, ",");

	if (*line != '(' || comma == end || end[-1] != ')')
		return unknown;

	kf_value left = kf_value_cases(m, kf_make_expand(m, line + 1, comma));
	kf_value right = kf_value_cases(m, kf_make_expand(m, comma + 1, end - 1));
	for (unsigned i = 0; i < left.count * right.count && !kf_make_is_spent(m); i++) {
		const kf_part *a = &left.parts[i / right.count], *b = &right.parts[i % right.count];
		const kf_condition *both = kf_and(m->pool, a->when, b->when);

		if (kf_make_is_unknown(a->text) || kf_make_is_unknown(b->text))
			equal = kf_or(m->pool, equal, kf_and(m->pool, both, unknown));
		else if (strcmp(a->text, b->text) == 0)
			equal = kf_or(m->pool, equal, both);
	}
	return equal;
}

static const kf_condition *read_definedness(kf_make *m, const char *line, const char *end)
{
	kf_value names = kf_value_cases(m, kf_make_expand(m, line, end)), value = { 0 };

	for (unsigned i = 0; i < names.count; i++) {
		const variable *found = g_hash_table_lookup(m->variables, names.parts[i].text);

		kf_value_extend(m, &value, names.parts[i].when,
				found ? found->value : kf_make_lookup(m, names.parts[i].text));
	}
	return kf_value_is_set(m, value);
}

/* NULL if the line is no "if". */
static const kf_condition *read_test(kf_make *m, const char *line, const char *end)
{
	if (take(&line, "ifdef"))
		return read_definedness(m, line, end);
	if (take(&line, "ifndef"))
		return kf_not(m->pool, read_definedness(m, line, end));
	if (take(&line, "ifeq"))
		return read_equality(m, line, end);
	return take(&line, "ifneq") ? kf_not(m->pool, read_equality(m, line, end)) : NULL;
}

static bool read_conditional(reader *r, const char *line, const char *end)
{
	bool is_else = take(&line, "else"), is_end = !is_else && take(&line, "endif");
	const kf_condition *test = read_test(r->m, line, end);
	kf_pool *pool = r->m->pool;

	if (!is_else && !is_end && !test)
		return false;
	if (!is_else && !is_end)
		g_array_append_vals(r->branchings, &(branching){ r->when, r->when }, 1);
	if (!r->branchings->len) {
		r->m->is_partial = true;
		return true;
	}

	branching *open = &g_array_index(r->branchings, branching, r->branchings->len - 1);
	test = test ? test : &kf_always;
	r->when = is_end ? open->outer : kf_and(pool, open->left, test);
	open->left = kf_and(pool, open->left, kf_not(pool, test));
	g_array_set_size(r->branchings, r->branchings->len - is_end);
	return true;
}

/* KIND is the character before the '='. */
static variable *assign(kf_make *m, const char *name, const kf_condition *when, char kind,
			const char *text)
{
	bool is_new = !g_hash_table_contains(m->variables, name);
	variable *v = kf_make_variable(m, name);

	if (kind == '?')
		when = kf_and(m->pool, when, kf_not(m->pool, kf_value_is_set(m, v->value)));

	/* Expanded texts hold no '$', so they may stand among lazy ones. */
	bool is_lazy = kind == '+' ? is_new || v->is_lazy : kind != ':';
	kf_value value =
		is_lazy ? kf_value_of(m, text) : kf_make_expand(m, text, strchr(text, '\0'));
	if (kind != '+') {
		kf_value kept = { 0 };

		kf_value_extend(m, &kept, kf_not(m->pool, when), v->value);
		v->value = kept;
	}
	v->is_lazy = is_lazy || (v->is_lazy && v->value.count);
	kf_value_extend(m, &v->value, when, value);
	return v;
}

static void read_assignment(reader *r, const char *line, const char *equals, bool is_export)
{
	kf_make *m = r->m;
	char kind = equals > line && strchr(":+?!", equals[-1]) ? equals[-1] : '=';
	const char *text = kind == '!' ? KF_MAKE_UNKNOWN : equals + 1 + strspn(equals + 1, BLANKS);
	kf_value names = kf_make_expand(m, line, kf_make_find(line, equals, ":+?!"));

	for (unsigned i = 0; i < names.count && !kf_make_is_spent(m); i++) {
		const kf_condition *when = kf_and(m->pool, r->when, names.parts[i].when);
		const char *name = names.parts[i].text;

		/* What is unknown in "obj-$(HAVE_X)" is "y" if it matters. */
		if (g_str_has_suffix(name, "-" KF_MAKE_UNKNOWN)) {
			const char *source = kf_pool_text(m->pool, line, strcspn(line, BLANKS));

			name = kf_make_join(m, kf_pool_text(m->pool, name, strlen(name) - 1), "",
					    "y");
			when = kf_and(m->pool, when, kf_condition_unknown(m->pool, source));
		}
		if (when->count)
			assign(m, name, when, kind, text)->is_exported |= is_export;
	}
}

static kf_value words_of(reader *r, const char *text, const char *end)
{
	kf_value value = { 0 };

	kf_value_extend(r->m, &value, r->when, kf_make_expand(r->m, text, end));
	return kf_value_words(r->m, value);
}

/* TARGETS: PREREQUISITES, or TARGETS: PATTERN: PREREQUISITES */
static void read_rule(reader *r, const char *line, const char *colon, const char *end)
{
	end = kf_make_find(colon, end, ";");
	if (kf_make_find(colon, end, "=") < end)
		return;

	const char *second = kf_make_find(colon + 1, end, ":");
	if (second < end) {
		line = second > colon + 1 ? colon + 1 : line;
		colon = second;
	}
	kf_make_rule added = { words_of(r, line, colon), words_of(r, colon + 1, end) };
	g_array_append_val(r->m->rules, added);
	r->in_recipe = true;
}

static void read_include(reader *r, const char *line, const char *end, bool may_be_missing)
{
	kf_value paths = words_of(r, line, end);

	for (unsigned i = 0; i < paths.count; i++) {
		g_autofree char *path = kf_path_resolve("", paths.parts[i].text);

		if (!(path && include(r->m, path, paths.parts[i].when)) && !may_be_missing)
			r->m->is_partial = true;
	}
}

static void read_statement(reader *r, const char *line, const char *end)
{
	bool is_export = take(&line, "export");

	take(&line, "override");
	const char *sign = kf_make_find(line, end, ":=");
	const char *equals = sign + strspn(sign, ":");

	r->in_recipe = false;
	if (take(&line, "define")) {
		r->in_define = true;
		assign(r->m, kf_pool_text(r->m->pool, line, strcspn(line, BLANKS ":=")), r->when,
		       ':', KF_MAKE_UNKNOWN);
	} else if (take(&line, "include")) {
		read_include(r, line, end, false);
	} else if (take(&line, "-include") || take(&line, "sinclude")) {
		read_include(r, line, end, true);
	} else if (*equals == '=') {
		read_assignment(r, line, equals, is_export);
	} else if (sign < end) {
		read_rule(r, line, sign, end);
	} else {
		kf_value names = words_of(r, line, end);

		for (unsigned i = 0; is_export && i < names.count; i++)
			kf_make_variable(r->m, names.parts[i].text)->is_exported = true;
	}
}

/* Reads one line into LINE, with those that continue it and without its comment. */
static const char *next_line(const char *text, GString *line)
{
	g_string_truncate(line, 0);
	for (bool continued = true; continued && *text;) {
		size_t length = strcspn(text, "\n"),
		       kept = length - (length && text[length - 1] == '\r');

		continued = kept && text[kept - 1] == '\\';
		g_string_append_c(g_string_append_len(line, text, kept - continued), ' ');
		text += length + (text[length] != '\0');
	}

	const char *hash = line->str, *end = line->str + line->len;
	if (!strchr(hash, '#'))
		return text;
	while ((hash = kf_make_find(hash, end, "#")) < end && hash > line->str && hash[-1] == '\\')
		hash++;
	g_string_truncate(line, hash - line->str);
	return text;
}

static void read_line(reader *r, char *text)
{
	bool is_recipe = r->in_recipe && *text == '\t';
	size_t length = strlen(g_strstrip(text));

	if (r->in_define)
		r->in_define = strcmp(text, "endef") != 0;
	else if (length && !is_recipe && !read_conditional(r, text, text + length) &&
		 r->when->count) {
		const char *line = kf_pool_text(r->m->pool, text, length);

		read_statement(r, line, line + length);
	}
}

static bool include(kf_make *m, const char *path, const kf_condition *when)
{
	const char *text = m->depth < DEEPEST_INCLUDE && !kf_make_is_unknown(path)
				   ? m->setting.read(path, m->pool, m->setting.data)
				   : NULL;
	g_autoptr(GArray) branchings = g_array_new(FALSE, FALSE, sizeof(branching));
	g_autoptr(GString) line = g_string_new(NULL);
	reader r = { .m = m, .when = when, .branchings = branchings };

	if (!text)
		return false;
	m->depth++;
	while (*text && !kf_make_is_spent(m)) {
		text = next_line(text, line);
		read_line(&r, line->str);
	}
	m->depth--;
	m->is_partial |= branchings->len > 0;
	return true;
}

bool kf_make_include(kf_make *make, const char *path)
{
	return include(make, path, &kf_always);
}
