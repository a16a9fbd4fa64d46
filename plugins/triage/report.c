#include "report.h"

#include <string.h>

#define MOST_FOCUS_SYMBOLS 200

/* Takes whole items while they fit, and counts the rest. */
typedef struct {
	GString *text;
	size_t limit;
	unsigned left_out;
} page;

static void add_item(page *p, const GString *item)
{
	if (p->text->len + item->len <= p->limit)
		g_string_append_len(p->text, item->str, item->len);
	else
		p->left_out++;
}

json_t *report_focus_symbols(const change *c, size_t *total)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
	json_t *list = json_array();

	/* The functions that change themselves come first. */
	for (unsigned i = 0; i < 2 * c->definitions->len; i++) {
		const changed_definition *changed = c->definitions->pdata[i % c->definitions->len];

		if ((changed->aim == AIM_ITSELF) != (i < c->definitions->len))
			continue;
		for (unsigned j = 0; j < changed->symbols->len; j++)
			if (g_hash_table_add(seen, changed->symbols->pdata[j]) &&
			    json_array_size(list) < MOST_FOCUS_SYMBOLS)
				json_array_append_new(list,
						      json_string(changed->symbols->pdata[j]));
	}
	*total = g_hash_table_size(seen);
	return list;
}

json_t *report_options(const change *c, unsigned value)
{
	return c->plan ? kf_plan_to_json(c->plan, value, json_array()) : json_array();
}

/* Takes LIST, and writes nothing if that is empty. */
static void add_list(GString *text, const char *before, json_t *list, const char *after)
{
	for (size_t i = 0; i < json_array_size(list); i++)
		g_string_append_printf(text, "%s%s", i ? ", " : before,
				       json_string_value(json_array_get(list, i)));
	g_string_append(text, json_array_size(list) ? after : "");
	json_decref(list);
}

void report_plan_limits(const change *c, GString *text)
{
	add_list(text, "These options must be modules: ", report_options(c, KF_MODULE), ". ");
	add_list(text, "These options must be off: ", report_options(c, KF_OFF), ". ");
	if (c->has_conflict)
		g_string_append(text, "No one config was found that compiles all of the change. ");
	if (c->unstudied)
		g_string_append_printf(text, "The last %u source files were not studied. ",
				       c->unstudied);
}

static void describe_file(const change *c, const changed_file *file, GString *item)
{
	static const char *const kinds[EFFECT_COUNT] = {
		[EFFECT_KERNEL] = "its effect on the kernel was not worked out",
		[EFFECT_DOCUMENTATION] = "documentation",
		[EFFECT_USER_SPACE] = "user space",
		[EFFECT_OTHER_ARCH] = "code for another architecture",
		[EFFECT_COMMENTS] = "only comments or white space change",
	};

	if (!file->conditions->len)
		g_string_append_printf(item, "- %s: %s.\n", file->path, kinds[file->effect]);
	for (unsigned i = 0; i < file->conditions->len; i++) {
		g_autoptr(kf_plan) plan = kf_plan_new(kf_kbuild_options(c->kbuild));

		g_string_append_printf(item, "- %s: %s is ", file->path,
				       file->conditions->len > 1 ? "a part of the change"
								 : "the change");
		kf_kbuild_answer(c->kbuild, plan, file->conditions->pdata[i], item);
		g_string_append(item, ".\n");
	}
}

static void describe_definition(const changed_definition *changed, GString *item)
{
	const char *name = changed->definition->name;

	if (changed->aim == AIM_HOT)
		g_string_printf(item, "- %s runs in nearly every program.\n", name);
	else if (changed->aim == AIM_EVERYWHERE)
		g_string_printf(item, "- %s is used all over the kernel.\n", name);
	if (changed->aim != AIM_USERS || !changed->symbols->len)
		return;
	g_string_printf(item, "- %s has no address of its own. Among its users:", name);
	for (unsigned i = 0; i < changed->symbols->len; i++)
		g_string_append_printf(item, " %s%s", (char *)changed->symbols->pdata[i],
				       i + 1 < changed->symbols->len ? "," : ".\n");
}

static json_t *list_facts(const change *c, size_t limit)
{
	g_autoptr(GString) text = g_string_new(NULL);
	g_autoptr(GString) item = g_string_new(NULL);
	page p = { text, limit, 0 };
	size_t total;

	for (unsigned i = 0; i < c->files->len; i++) {
		describe_file(c, c->files->pdata[i], g_string_truncate(item, 0));
		add_item(&p, item);
	}
	for (unsigned i = 0; i < c->definitions->len; i++) {
		describe_definition(c->definitions->pdata[i], g_string_truncate(item, 0));
		add_item(&p, item);
	}
	if (p.left_out)
		g_string_append_printf(text, "[Cut to fit: %u more facts are not shown.]\n",
				       p.left_out);
	add_list(text, "- Options that get the change compiled, with their dependencies: ",
		 report_options(c, KF_BUILT_IN), ".\n");
	report_plan_limits(c, g_string_truncate(item, 0));
	if (item->len)
		g_string_append_printf(text, "- %s\n", g_strchomp(item->str));
	add_list(text, "- Candidates for FocusSymbols: ", report_focus_symbols(c, &total), ".\n");
	return kflow_text(text->str, text->len);
}

/* Lines are counted as the tokenizer counts them. */
static const char *skip_lines(const char *at, const char *end, unsigned count)
{
	for (; count && at < end; at++)
		count -= *at == '\n' || (*at == '\r' && at[1] != '\n');
	return at;
}

static json_t *list_functions(const change *c, size_t limit)
{
	g_autoptr(GString) text = g_string_new(NULL);
	g_autoptr(GString) item = g_string_new(NULL);
	page p = { text, limit, 0 };
	const changed_file *file = NULL;
	const char *at = NULL;
	unsigned line = 0;

	for (unsigned i = 0; i < c->definitions->len; i++) {
		const changed_definition *changed = c->definitions->pdata[i];
		const kf_definition *function = changed->definition;

		if (function->kind != KF_C_FUNCTION)
			continue;
		if (!file || changed->file != file) {
			file = changed->file;
			at = file->text->data;
			line = 1;
		}

		const char *end = file->text->data + file->text->size;
		at = skip_lines(at, end, function->first->line - line);
		line = function->first->line;
		g_string_printf(item, "%s:%u\n", file->path, line);
		g_string_append_len(item, at,
				    skip_lines(at, end, function->last->line + 1 - line) - at);
		add_item(&p, g_string_append_c(item, '\n'));
	}
	if (p.left_out)
		g_string_append_printf(text,
				       "[Cut to fit: %u more changed functions are not shown.]\n",
				       p.left_out);
	return kflow_text(text->str, text->len);
}

void report_facts(const change *c, size_t diff_limit, json_t *results)
{
	json_object_set_new(results, "Facts", list_facts(c, diff_limit / 6));
	json_object_set_new(results, "ChangedFunctions", list_functions(c, diff_limit / 3));
}
