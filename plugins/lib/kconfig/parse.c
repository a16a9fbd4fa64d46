/* Kconfig's statements. */
#include <string.h>

#include "lib/build/dotconfig.h"
#include "lib/kconfig/builder.h"

#define DEEPEST_SOURCE 40
#define MOST_FILES 20000
#define DEEPEST_MENTION 20

/* What a menu, an "if" or a choice passes on to the entries in it. */
typedef struct {
	uint32_t depends, visible, choice;
} block;

typedef struct {
	builder b;
	const kf_kconfig_tree *tree;
	GArray *blocks;
	unsigned depth, files;

	/* The entry being read. Its "depends on" may come last, and counts for all its rules. */
	block entry;
	uint32_t symbol, first_rule;
	bool opens_block;
} parser;

static void read_file(parser *p, const char *path);

static uint32_t both(parser *p, uint32_t left, uint32_t right)
{
	return kf_builder_node(&p->b, NODE_AND, left, right);
}

static bool mentions_member(parser *p, uint32_t id, unsigned depth)
{
	const node *n = NODE(&p->b, id);

	if (n->kind == NODE_SYMBOL)
		return SYMBOL(&p->b, n->a)->choice == p->entry.choice;
	return n->kind == NODE_AND && depth < DEEPEST_MENTION &&
	       (mentions_member(p, n->b, depth + 1) || mentions_member(p, n->a, depth + 1));
}

static void end_symbol(parser *p)
{
	builder *b = &p->b;
	symbol *s = SYMBOL(b, p->symbol);

	s->depends = kf_builder_node(b, NODE_OR, s->depends, p->entry.depends);
	for (uint32_t i = p->first_rule; i < b->rules->len; i++) {
		rule *r = RULE(b, i);

		r->condition = both(p, p->entry.depends, r->condition);
		if (r->kind == RULE_PROMPT)
			r->condition = both(p, r->condition, p->entry.visible);
	}
	/* An entry that depends on a member of its choice is that member's submenu. */
	if (!p->entry.choice || p->opens_block || mentions_member(p, p->entry.depends, 0))
		return;
	s->choice = p->entry.choice;
	kf_builder_rule(b, s->choice, RULE_MEMBER, s->node, NODE_Y);

	symbol *choice = SYMBOL(b, s->choice);
	choice->type = choice->type ? choice->type : s->type;
	s->type = s->type ? s->type : choice->type;
}

static void start_entry(parser *p)
{
	if (p->symbol) {
		end_symbol(p);
		/* A symbol that has rules is no mere name, even if no entry gives its type. */
		if (!p->opens_block && !SYMBOL(&p->b, p->symbol)->type)
			SYMBOL(&p->b, p->symbol)->type = TYPE_BOOL;
	}
	if (p->opens_block)
		g_array_append_val(p->blocks, p->entry);
	p->entry = g_array_index(p->blocks, block, p->blocks->len - 1);
	p->symbol = 0;
	p->opens_block = false;
	p->first_rule = p->b.rules->len;
}

static uint32_t read_condition(parser *p)
{
	return kf_builder_take(&p->b, "if") ? kf_builder_expression(&p->b) : NODE_Y;
}

static uint32_t read_symbol(parser *p)
{
	if (!kf_builder_word(&p->b))
		kf_builder_doubt(&p->b, "names an unknown option");
	return kf_builder_symbol(&p->b, p->b.word->str);
}

static void ignore(parser *p, G_GNUC_UNUSED int detail)
{
	p->b.at = "";
}

static void read_config(parser *p, G_GNUC_UNUSED int detail)
{
	start_entry(p);
	p->symbol = read_symbol(p);
}

static void read_choice(parser *p, int detail)
{
	start_entry(p);
	p->symbol = p->entry.choice = kf_builder_symbol(&p->b, "");
	p->opens_block = true;
	ignore(p, detail);
}

static void read_title(parser *p, int opens_block)
{
	start_entry(p);
	p->opens_block = opens_block;
	kf_builder_word(&p->b);
}

static void read_if(parser *p, G_GNUC_UNUSED int detail)
{
	start_entry(p);
	p->entry.depends = both(p, p->entry.depends, kf_builder_expression(&p->b));
	p->opens_block = true;
}

static void read_end(parser *p, G_GNUC_UNUSED int detail)
{
	start_entry(p);
	if (p->blocks->len == 1)
		kf_builder_doubt(&p->b, "ends what never began");
	else
		g_array_set_size(p->blocks, p->blocks->len - 1);
}

static void read_source(parser *p, G_GNUC_UNUSED int detail)
{
	start_entry(p);
	if (!kf_builder_word(&p->b) || p->depth == DEEPEST_SOURCE || p->files == MOST_FILES) {
		kf_builder_doubt(&p->b, "sources a file that cannot be followed");
		return;
	}

	g_autofree char *path = g_strdup(p->b.word->str);
	builder outer = p->b;
	read_file(p, path);
	p->b.path = outer.path;
	p->b.statement = outer.statement;
	p->b.at = outer.at;
}

static void read_prompt(parser *p, G_GNUC_UNUSED int detail)
{
	kf_builder_word(&p->b);
	kf_builder_rule(&p->b, p->symbol, RULE_PROMPT, NODE_Y, read_condition(p));
}

static void read_type(parser *p, int type)
{
	SYMBOL(&p->b, p->symbol)->type = type;
	if (*p->b.at && !kf_builder_take(&p->b, "#"))
		read_prompt(p, type);
}

static void read_default(parser *p, int type)
{
	uint32_t value = kf_builder_expression(&p->b);

	if (type)
		SYMBOL(&p->b, p->symbol)->type = type;
	kf_builder_rule(&p->b, p->symbol, RULE_DEFAULT, value, read_condition(p));
}

static void read_select(parser *p, int kind)
{
	uint32_t chosen = read_symbol(p), condition = read_condition(p);

	kf_builder_rule(&p->b, chosen, kind, SYMBOL(&p->b, p->symbol)->node, condition);
}

static void read_depends(parser *p, G_GNUC_UNUSED int detail)
{
	builder *b = &p->b;

	kf_builder_take(b, "on");
	uint32_t needed = kf_builder_expression(b), condition = read_condition(p);
	if (condition != NODE_Y) {
		uint32_t exempt = kf_builder_node(b, NODE_NOT, condition, 0);

		needed = kf_builder_node(b, NODE_OR, needed, exempt);
	}
	p->entry.depends = both(p, p->entry.depends, needed);
}

static void read_visible(parser *p, G_GNUC_UNUSED int detail)
{
	p->entry.visible = both(p, p->entry.visible, read_condition(p));
}

static void read_optional(parser *p, G_GNUC_UNUSED int detail)
{
	SYMBOL(&p->b, p->symbol)->is_optional = true;
}

/* Such a symbol takes its value from an old config, as if it had a prompt. */
static void read_transitional(parser *p, G_GNUC_UNUSED int detail)
{
	kf_builder_rule(&p->b, p->symbol, RULE_PROMPT, NODE_Y, NODE_Y);
}

static const struct {
	const char *keyword;
	void (*read)(parser *p, int detail);
	int detail;
	bool needs_symbol;
} statements[] = {
	{ "select", read_select, RULE_SELECTED, true },
	{ "config", read_config, 0, false },
	{ "depends", read_depends, 0, false },
	{ "tristate", read_type, TYPE_TRISTATE, true },
	{ "bool", read_type, TYPE_BOOL, true },
	{ "default", read_default, TYPE_UNDEFINED, true },
	{ "def_bool", read_default, TYPE_BOOL, true },
	{ "def_tristate", read_default, TYPE_TRISTATE, true },
	{ "source", read_source, 0, false },
	{ "int", read_type, TYPE_TEXT, true },
	{ "hex", read_type, TYPE_TEXT, true },
	{ "string", read_type, TYPE_TEXT, true },
	{ "prompt", read_prompt, 0, true },
	{ "imply", read_select, RULE_IMPLIED, true },
	{ "menuconfig", read_config, 0, false },
	{ "choice", read_choice, 0, false },
	{ "menu", read_title, true, false },
	{ "comment", read_title, false, false },
	{ "mainmenu", read_title, false, false },
	{ "if", read_if, 0, false },
	{ "endif", read_end, 0, false },
	{ "endmenu", read_end, 0, false },
	{ "endchoice", read_end, 0, false },
	{ "visible", read_visible, 0, false },
	{ "optional", read_optional, 0, true },
	{ "transitional", read_transitional, 0, true },
	{ "range", ignore, 0, true },
	{ "modules", ignore, 0, true },
	{ "option", ignore, 0, true },
};

/* Definitions of macros, and those that only print, give no option a value. */
static bool is_for_macros(const char *statement)
{
	const char *after_name = statement + strcspn(statement, " \t:+=");

	after_name += strspn(after_name, " \t");
	return after_name[*after_name == ':' || *after_name == '+'] == '=' ||
	       g_str_has_prefix(statement, "$(error-if,") ||
	       g_str_has_prefix(statement, "$(warning-if,") ||
	       g_str_has_prefix(statement, "$(info,");
}

static void read_statement(parser *p, const char *statement)
{
	builder *b = &p->b;
	size_t i = 0;

	b->at = b->statement = statement;
	while (i < G_N_ELEMENTS(statements) && !kf_builder_take(b, statements[i].keyword))
		i++;
	if (i < G_N_ELEMENTS(statements) && (p->symbol || !statements[i].needs_symbol))
		statements[i].read(p, statements[i].detail);
	else if (is_for_macros(statement))
		return;
	if (!kf_builder_take(b, "#") && *b->at)
		kf_builder_doubt(b, "has a statement that is not understood");
}

static void read_file(parser *p, const char *path)
{
	g_autoptr(GPtrArray) lines = p->tree->read(path, p->tree->data);
	g_autofree char *own = g_strconcat("arch/", p->b.target->folder, "/Kconfig", NULL);

	p->b.path = path;
	p->b.statement = "";
	if (!lines) {
		kf_builder_doubt(&p->b, "is missing");
		return;
	}
	p->b.header->has_arch |= strcmp(path, own) == 0;
	p->files++;
	p->depth++;
	for (unsigned i = 0; i < lines->len; i++)
		read_statement(p, lines->pdata[i]);
	p->depth--;
	start_entry(p);
}

static symbol *preset(builder *b, const char *name, const char *text)
{
	uint32_t id = kf_builder_symbol(b, name), value = kf_builder_constant(b, text);

	SYMBOL(b, id)->preset = value;
	SYMBOL(b, id)->has_preset = true;
	return SYMBOL(b, id);
}

static void read_defconfig(builder *b, const char *text)
{
	g_autofree char *fault = NULL;
	g_autoptr(kf_dotconfig) config = kf_dotconfig_parse(text, &fault);

	for (unsigned i = 0; config && i < config->names->len; i++)
		preset(b, config->names->pdata[i],
		       kf_dotconfig_get(config, config->names->pdata[i]));
}

GBytes *kf_options_parse(const kf_kconfig_tree *tree, const kf_arch *target)
{
	g_autoptr(GArray) blocks = g_array_new(FALSE, FALSE, sizeof(block));
	parser p = { .tree = tree, .blocks = blocks, .entry = { NODE_Y, NODE_Y, 0 } };

	g_array_append_val(blocks, p.entry);
	kf_builder_start(&p.b, target);
	read_file(&p, "Kconfig");
	for (const char *const *piece = p.files ? NULL : tree->pieces; piece && *piece; piece++)
		read_file(&p, *piece);
	p.b.path = "Kconfig";
	p.b.statement = "";
	if (blocks->len > 1)
		kf_builder_doubt(&p.b, "or a file that it sources leaves a block open");
	if (tree->defconfig)
		read_defconfig(&p.b, tree->defconfig);
	if (target->wide_option)
		preset(&p.b, target->wide_option, target->is_wide ? "y" : "n")->is_fixed = true;
	return kf_builder_finish(&p.b);
}
