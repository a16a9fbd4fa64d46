#include "lib/kconfig/config.h"

#include <string.h>

/* The toolchain is taken to be a recent gcc, with binutils. */
static bool is_other_toolchain(const char *name)
{
	static const char *const names[] = {
		"CC_IS_CLANG", "CLANG_VERSION", "AS_IS_LLVM",        "LD_IS_LLD",
		"LLD_VERSION", "RUSTC_VERSION", "RUST_IS_AVAILABLE", NULL,
	};

	return g_strv_contains(names, name);
}

void kf_config_start(config *c, kf_options *options)
{
	*c = (config){
		.options = options,
		.settings = g_array_new(FALSE, FALSE, sizeof(setting)),
		.slots = g_new0(slot, options->header->symbol_count),
		.age = 1,
		.modules = kf_options_find(options, "MODULES"),
	};
}

void kf_config_end(config *c)
{
	g_array_unref(c->settings);
	g_free(c->slots);
}

void kf_config_set(config *c, uint32_t id, level value)
{
	g_array_append_vals(c->settings, &(setting){ id, value }, 1);
	c->slots[id].set = c->settings->len;
	c->age++;
}

void kf_config_undo(config *c, unsigned count)
{
	for (unsigned i = count; i < c->settings->len; i++)
		c->slots[g_array_index(c->settings, setting, i).symbol].set = 0;
	c->age += count < c->settings->len;
	g_array_set_size(c->settings, count);
}

static level both(config *c, uint32_t a, uint32_t b)
{
	level first = kf_config_node(c, a), second = first ? kf_config_node(c, b) : LEVEL_N;

	return MIN(first, second);
}

/* The most that a symbol's rules of one kind give. */
static level strongest(config *c, uint32_t id, rule_kind kind)
{
	level most = LEVEL_N;

	kf_each_rule(c->options, id, r) {
		level value = r->kind == kind ? both(c, r->value, r->condition) : LEVEL_N;

		if (value == LEVEL_Y)
			return value;
		most = MAX(most, value);
	}
	return most;
}

static const rule *active_default(config *c, uint32_t id)
{
	kf_each_rule(c->options, id, r)
		if (r->kind == RULE_DEFAULT && kf_config_node(c, r->condition))
			return r;
	return NULL;
}

static bool is_guessed_away(const config *c, uint32_t id, const rule *r)
{
	return c->options->nodes[r->value].kind == NODE_PROBE &&
	       is_other_toolchain(kf_options_name(c->options, id));
}

static const char *text_of(config *c, uint32_t id)
{
	const kf_options *options = c->options;

	for (unsigned hops = 0; hops < DEEPEST; hops++) {
		const node *n = &options->nodes[id];

		if (n->kind == NODE_TEXT || n->kind == NODE_PROBE)
			return options->texts + n->a;

		const symbol *s = n->kind == NODE_SYMBOL ? &options->symbols[n->a] : NULL;
		if (s && s->type == TYPE_UNDEFINED)
			return options->texts + s->name;
		if (!s || s->type != TYPE_TEXT)
			return options->texts + options->nodes[kf_config_node(c, id)].a;
		if (!kf_config_symbol(c, n->a))
			return "";

		const rule *r = active_default(c, n->a);
		if (s->has_preset && strongest(c, n->a, RULE_PROMPT))
			id = s->preset;
		else if (!r || is_guessed_away(c, n->a, r))
			return r ? "0" : "";
		else
			id = r->value;
	}
	return "";
}

static bool as_number(const char *text, gint64 *number)
{
	const char *level_name = text[0] && !text[1] ? strchr("nmy", text[0]) : NULL;
	char *end;

	*number = g_ascii_strtoll(text, &end, 0);
	if (level_name)
		*number = *text == 'y' ? LEVEL_Y : *text == 'm' ? LEVEL_M : LEVEL_N;
	return level_name || (*text && !*end);
}

static int compare(config *c, const node *n)
{
	const char *a = text_of(c, n->a), *b = text_of(c, n->b);
	gint64 x, y;

	return as_number(a, &x) && as_number(b, &y) ? (x > y) - (x < y) : strcmp(a, b);
}

static level compute_node(config *c, const node *n)
{
	level first, second;

	switch (n->kind) {
	case NODE_SYMBOL:
		return kf_config_symbol(c, n->a);
	case NODE_NOT:
		return LEVEL_Y - kf_config_node(c, n->a);
	case NODE_AND:
		return both(c, n->a, n->b);
	case NODE_OR:
		first = kf_config_node(c, n->a);
		second = first == LEVEL_Y ? first : kf_config_node(c, n->b);
		return MAX(first, second);
	case NODE_EQUAL:
		return compare(c, n) == 0 ? LEVEL_Y : LEVEL_N;
	case NODE_LESS:
		return compare(c, n) < 0 ? LEVEL_Y : LEVEL_N;
	default:
		return n->b;
	}
}

level kf_config_node(config *c, uint32_t id)
{
	if (c->depth == DEEPEST)
		return LEVEL_N;
	c->depth++;
	level value = compute_node(c, &c->options->nodes[id]);
	c->depth--;
	return value;
}

/* What the .config says before Kconfig has its turn. False if it says nothing. */
static bool given_value(const config *c, uint32_t id, level *value)
{
	const symbol *s = &c->options->symbols[id];
	uint32_t set = c->slots[id].set;

	*value = set ? g_array_index(c->settings, setting, set - 1).value
		     : c->options->nodes[s->preset].b;
	return set || s->has_preset;
}

static uint32_t chosen_member(config *c, uint32_t choice)
{
	const kf_options *options = c->options;
	uint32_t given = 0, first = 0;

	kf_each_rule(options, choice, r) {
		uint32_t member = options->nodes[r->value].a;
		level value;

		if (r->kind != RULE_MEMBER || !strongest(c, member, RULE_PROMPT))
			continue;
		if (given_value(c, member, &value) && value &&
		    c->slots[member].set >= c->slots[given].set)
			given = member;
		first = first ? first : member;
	}
	if (given || options->symbols[choice].is_optional ||
	    options->symbols[choice].type == TYPE_TRISTATE)
		return given;
	kf_each_rule(options, choice, r) {
		const node *n = &options->nodes[r->value];

		if (r->kind == RULE_DEFAULT && n->kind == NODE_SYMBOL &&
		    kf_config_node(c, r->condition) && strongest(c, n->a, RULE_PROMPT))
			return n->a;
	}
	return first;
}

static level default_value(config *c, uint32_t id)
{
	const rule *r = active_default(c, id);
	level value = r && !is_guessed_away(c, id, r) ? both(c, r->value, r->condition) : LEVEL_N;
	level implied = strongest(c, id, RULE_IMPLIED);

	if (!implied)
		return value;

	level limit = kf_config_node(c, c->options->symbols[id].depends);
	return MIN(MAX(value, implied), limit);
}

static level compute_symbol(config *c, uint32_t id)
{
	const symbol *s = &c->options->symbols[id];
	level given, visible, value;

	if (s->is_fixed)
		return s->preset;
	if (s->type == TYPE_UNDEFINED)
		return kf_symbol_bound(c->options, id) == NEVER ? LEVEL_N : LEVEL_Y;
	if (s->type == TYPE_TEXT)
		return strongest(c, id, RULE_PROMPT) || active_default(c, id) ? LEVEL_Y : LEVEL_N;
	if (s->choice && (visible = strongest(c, id, RULE_PROMPT)))
		return strongest(c, s->choice, RULE_PROMPT) && chosen_member(c, s->choice) == id
			       ? visible
			       : LEVEL_N;

	if (given_value(c, id, &given) && (visible = strongest(c, id, RULE_PROMPT)))
		value = MIN(given, visible);
	else
		value = default_value(c, id);

	level selected = value == LEVEL_Y ? value : strongest(c, id, RULE_SELECTED);
	return MAX(value, selected);
}

level kf_config_symbol(config *c, uint32_t id)
{
	slot *known = &c->slots[id];

	if (known->age == c->age)
		return known->value;
	known->age = c->age;
	known->value = LEVEL_N; /* what a cycle finds */

	level value = compute_symbol(c, id);
	if (value == LEVEL_M &&
	    (c->options->symbols[id].type != TYPE_TRISTATE || !kf_config_symbol(c, c->modules)))
		value = LEVEL_Y;
	return known->value = value;
}
