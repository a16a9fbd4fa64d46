/*
 * What no config can change. This is Kconfig's own reckoning in a logic of three values, where all
 * that a user or a toolchain decides is MAYBE. So NEVER and ALWAYS are proofs.
 */
#include <string.h>

#include "lib/kconfig/model.h"

#define MOST_CAUSES 4

static bound opposite(bound value)
{
	return NEVER + ALWAYS - value;
}

static bound both(kf_options *options, uint32_t a, uint32_t b)
{
	bound first = kf_node_bound(options, a);
	bound second = first == NEVER ? NEVER : kf_node_bound(options, b);

	return MIN(first, second);
}

static bound either(kf_options *options, uint32_t a, uint32_t b)
{
	bound first = kf_node_bound(options, a);
	bound second = first == ALWAYS ? ALWAYS : kf_node_bound(options, b);

	return MAX(first, second);
}

/* Only comparisons of a switch with y, m or n are followed. */
static bound equality_bound(kf_options *options, const node *n)
{
	const node *left = &options->nodes[n->a];

	if (n->b > NODE_Y || left->kind != NODE_SYMBOL)
		return MAYBE;

	symbol_type type = options->symbols[left->a].type;
	bound value = kf_symbol_bound(options, left->a);
	/* An undefined symbol stands for its own name, so it does not even equal n. */
	if (value == MAYBE || type == TYPE_TEXT || (type == TYPE_UNDEFINED && n->b == NODE_N))
		return MAYBE;
	return n->b == (value == ALWAYS ? NODE_Y : NODE_N) ? ALWAYS : NEVER;
}

static bound compute_node(kf_options *options, const node *n)
{
	switch (n->kind) {
	case NODE_TEXT:
		return NEVER + n->b;
	case NODE_SYMBOL:
		return kf_symbol_bound(options, n->a);
	case NODE_NOT:
		return opposite(kf_node_bound(options, n->a));
	case NODE_AND:
		return both(options, n->a, n->b);
	case NODE_OR:
		return either(options, n->a, n->b);
	case NODE_EQUAL:
		return equality_bound(options, n);
	default:
		return MAYBE;
	}
}

bound kf_node_bound(kf_options *options, uint32_t id)
{
	if (options->depth == DEEPEST)
		return MAYBE;
	options->depth++;
	bound value = compute_node(options, &options->nodes[id]);
	options->depth--;
	return value;
}

/* The first default whose condition holds gives the value. */
static bound default_bound(kf_options *options, uint32_t id)
{
	bool may_be_on = false, may_be_off = false;

	kf_each_rule(options, id, r) {
		bound applies =
			r->kind == RULE_DEFAULT ? kf_node_bound(options, r->condition) : NEVER;
		if (applies == NEVER)
			continue;

		bound value = options->symbols[id].type == TYPE_TEXT
				      ? MAYBE
				      : kf_node_bound(options, r->value);
		may_be_on |= value != NEVER;
		may_be_off |= value != ALWAYS;
		if (applies == ALWAYS)
			return !may_be_on ? NEVER : may_be_off ? MAYBE : ALWAYS;
	}
	return may_be_on ? MAYBE : NEVER;
}

/* In a fragment of a tree, any other undefined symbol may just have been left out. */
static bound undefined_bound(const kf_options *options, const char *name)
{
	static const char *const architectures[][2] = {
		{ "ALPHA", "alpha" },   { "ARC", "arc" },       { "ARM", "arm" },
		{ "ARM64", "arm64" },   { "CSKY", "csky" },     { "LOONGARCH", "loongarch" },
		{ "M68K", "m68k" },     { "MIPS", "mips" },     { "PARISC", "parisc" },
		{ "PPC", "powerpc" },   { "PPC32", "powerpc" }, { "PPC64", "powerpc" },
		{ "RISCV", "riscv" },   { "S390", "s390" },     { "SPARC", "sparc" },
		{ "SUPERH", "sh" },     { "X86", "x86" },       { "X86_64", "x86" },
		{ "XTENSA", "xtensa" },
	};

	for (size_t i = 0; !options->header->has_arch && i < G_N_ELEMENTS(architectures); i++)
		if (strcmp(name, architectures[i][0]) == 0)
			return strcmp(options->target->folder, architectures[i][1]) ? NEVER : MAYBE;
	return options->header->has_arch ? NEVER : MAYBE;
}

static bound compute_symbol(kf_options *options, uint32_t id)
{
	const symbol *s = &options->symbols[id];
	bool is_free = false;

	if (s->is_fixed)
		return NEVER + s->preset;
	if (s->type == TYPE_UNDEFINED)
		return undefined_bound(options, kf_options_name(options, id));

	kf_each_rule(options, id, r) {
		if (r->kind == RULE_DEFAULT || (is_free && r->kind != RULE_SELECTED))
			continue;

		bound push = both(options, r->value, r->condition);
		if (r->kind == RULE_SELECTED && push == ALWAYS && !s->choice)
			return ALWAYS;
		is_free |= push != NEVER &&
			   (r->kind != RULE_IMPLIED || kf_node_bound(options, s->depends) != NEVER);
	}
	return is_free ? MAYBE : default_bound(options, id);
}

bound kf_symbol_bound(kf_options *options, uint32_t id)
{
	if (!options->bounds[id]) {
		options->bounds[id] = MAYBE; /* what a cycle finds */
		options->bounds[id] = compute_symbol(options, id);
	}
	return options->bounds[id];
}

unsigned kf_options_values(kf_options *options, const char *name)
{
	uint32_t id = kf_options_find(options, name);
	bound value = options->header->doubt ? MAYBE
		      : id                   ? kf_symbol_bound(options, id)
					     : undefined_bound(options, name);

	if (value != MAYBE)
		return value == ALWAYS ? KF_BUILT_IN : KF_OFF;
	return options->symbols[id].type == TYPE_BOOL ? KF_OFF | KF_BUILT_IN : KF_ANY_VALUE;
}

static const kf_demand *find_impossible(kf_options *options, const kf_term *term)
{
	for (const kf_demand *demand = term->demands; demand < term->demands + term->count;
	     demand++)
		if (!demand->is_unknown &&
		    !(demand->values & kf_options_values(options, demand->name)))
			return demand;
	return NULL;
}

bool kf_options_rule_out(kf_options *options, const kf_condition *condition)
{
	for (unsigned i = 0; i < condition->count; i++)
		if (!find_impossible(options, condition->terms[i]))
			return false;
	return true;
}

bool kf_options_can_meet(kf_options *options, const kf_condition *condition)
{
	for (unsigned i = 0; i < condition->count; i++)
		if (kf_term_is_known(condition->terms[i]) &&
		    !find_impossible(options, condition->terms[i]))
			return true;
	return false;
}

const kf_condition *kf_options_simplify(kf_options *options, kf_pool *pool,
					const kf_condition *condition)
{
	const kf_condition *any = &kf_never;

	for (unsigned i = 0; i < condition->count; i++) {
		const kf_term *term = condition->terms[i];
		const kf_condition *all = find_impossible(options, term) ? &kf_never : &kf_always;

		for (const kf_demand *demand = term->demands; demand < term->demands + term->count;
		     demand++)
			if (demand->is_unknown ||
			    kf_options_values(options, demand->name) & ~demand->values)
				all = kf_and(pool, all, kf_condition_of(pool, *demand));
		any = kf_or(pool, any, all);
	}
	return any;
}

/* Names the symbols to blame that an expression is stuck at VALUE. */
static void add_causes(kf_options *options, uint32_t id, bound value, GPtrArray *causes)
{
	const node *n = &options->nodes[id];

	if (causes->len == MOST_CAUSES || kf_node_bound(options, id) != value)
		return;
	if (n->kind == NODE_SYMBOL) {
		g_ptr_array_add(causes, g_strconcat(value == NEVER ? "" : "!",
						    kf_options_name(options, n->a), NULL));
	} else if (n->kind == NODE_NOT) {
		add_causes(options, n->a, opposite(value), causes);
	} else if (n->kind == NODE_EQUAL) {
		add_causes(options, n->a, kf_node_bound(options, n->a), causes);
	} else if (n->kind == NODE_AND || n->kind == NODE_OR) {
		bool one_is_enough = (n->kind == NODE_AND) == (value == NEVER);

		add_causes(options, n->a, value, causes);
		if (!one_is_enough || kf_node_bound(options, n->a) != value)
			add_causes(options, n->b, value, causes);
	}
}

static void explain_demand(GString *text, kf_options *options, const kf_demand *demand)
{
	uint32_t id = kf_options_find(options, demand->name);
	g_autoptr(GPtrArray) causes = g_ptr_array_new_with_free_func(g_free);
	unsigned values = kf_options_values(options, demand->name);

	g_string_append_printf(text, "%s is %s on %s", demand->name,
			       values == KF_OFF        ? "never set"
			       : values == KF_BUILT_IN ? "always set"
						       : "never a module",
			       options->target->name);
	if (values == KF_OFF)
		add_causes(options, options->symbols[id].depends, NEVER, causes);
	for (unsigned i = 0; i < causes->len; i++)
		g_string_append_printf(text, "%s%s", i ? " or " : ", as it depends on ",
				       (const char *)causes->pdata[i]);
}

char *kf_options_explain(kf_options *options, const kf_condition *condition)
{
	g_autoptr(GHashTable) named = g_hash_table_new(NULL, NULL);
	GString *text = g_string_new(condition->count ? "" : "its conditions can never hold");

	for (unsigned i = 0; i < condition->count && g_hash_table_size(named) < MOST_CAUSES; i++) {
		const kf_demand *demand = find_impossible(options, condition->terms[i]);

		if (demand && g_hash_table_add(named, (void *)demand->name))
			explain_demand(g_string_append(text, text->len ? "; " : ""), options,
				       demand);
	}
	return g_string_free(text, FALSE);
}
