/* The variables of a block of steps, and the small things that steps of any kind contain. */
#include "flow/loader.h"

kf_block kf_block_nested(const kf_block *outer)
{
	kf_block inner = *outer;

	inner.keys = kf_arena_json(outer->arena, json_object());
	return inner;
}

kf_block kf_block_isolated(const kf_block *outer)
{
	kf_block inner = kf_block_nested(outer);

	inner.variables = kf_arena_json(outer->arena, json_copy(outer->variables));
	inner.assigned = kf_arena_json(outer->arena, json_object());
	return inner;
}

const json_t *kf_block_type(kf_block *block, const char *name)
{
	return kf_arena_json(block->arena, json_pack("{s:s*}", "type", name));
}

/* The type of a variable that may hold either, or NULL if there is none. */
static json_t *common_type(const json_t *old, const json_t *new)
{
	bool widens = kf_schema_accepts(new, old);
	/* Such as [], which fits any list and should not make it forget its items. */
	bool says_less = json_object_size(new) <= 1 && json_object_size(old) > 1;
	bool keeps = kf_schema_accepts(old, new) && (!widens || says_less);

	if (!widens && !keeps)
		return NULL;

	json_t *type = json_copy((json_t *)(keeps ? old : new));
	if (!json_equal(json_object_get(old, "enum"), json_object_get(new, "enum")))
		json_object_del(type, "enum");
	return type;
}

void kf_block_assign(kf_block *block, kf_place place, const char *name, const json_t *type)
{
	/* Expressions that were read earlier still point to it. */
	const json_t *old =
		kf_arena_json(block->arena, json_incref(json_object_get(block->variables, name)));
	const json_t *new = type ? type : kf_block_type(block, NULL);
	json_t *kept = old ? common_type(old, new) : json_incref((json_t *)new);

	if (!kf_is_variable_name(name))
		kf_mistake(block->mistakes, place,
			   "'%s' cannot name a variable; use letters, digits and '_'", name);
	if (!kept) {
		g_autofree char *old_name = kf_schema_describe(old);
		g_autofree char *new_name = kf_schema_describe(new);

		kf_mistake(
			block->mistakes, place,
			"wrong type: variable '%s' is of type %s and cannot become %s; use another name, as 'as:' allows",
			name, old_name, new_name);
		return;
	}
	json_object_set(block->variables, name, kf_arena_json(block->arena, kept));
	json_object_set_new(block->assigned, name, json_true());
}

const char *kf_block_declare(kf_block *block, const kf_node *node, const char *fallback,
			     const json_t *type)
{
	const char *name = kf_node_text(node, block->mistakes) ?: fallback;

	if (name)
		kf_block_assign(block, node ? node->place : (kf_place){ block->path, 1, 1 }, name,
				type);
	return name;
}

kf_scanner kf_block_scanner(kf_block *block, const kf_node *node)
{
	return kf_scanner_for(node, block->variables, block->arena, block->mistakes);
}

kf_expression *kf_load_condition(kf_block *block, const kf_node *node)
{
	if (!kf_node_text(node, block->mistakes))
		return NULL;

	kf_scanner scanner = kf_block_scanner(block, node);
	bool in_braces = kf_scanner_accept(&scanner, "{{");
	kf_expression *condition = kf_expression_read(&scanner);

	if (in_braces && !kf_scanner_accept(&scanner, "}}"))
		kf_scanner_expected(&scanner, "'}}'");
	kf_scanner_place(&scanner);
	if (*scanner.at)
		kf_scanner_expected(&scanner, "'and', 'or' or a comparison");
	return condition;
}

unsigned kf_load_count(kf_block *block, const kf_node *node, unsigned fallback)
{
	g_autoptr(json_t) value = kf_node_value(node, NULL, block->mistakes);
	json_int_t count = json_integer_value(value);

	if (!node)
		return fallback;
	if (count < 1 || count > G_MAXINT)
		kf_mistake(block->mistakes, node->place, "%s must be a whole number from 1 up",
			   node->key->text);
	return count;
}

const kf_node *kf_load_required(kf_block *block, const kf_node *node, const char *key,
				const char *why)
{
	const kf_node *value = kf_node_get(node, key);

	if (!kf_node_is_null(value))
		return value;
	kf_mistake(block->mistakes, node->place, "'%s' is missing: %s", key, why);
	return NULL;
}
