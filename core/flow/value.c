#include <string.h>

#include "flow/loader.h"

struct kf_value {
	const json_t *type;
	const char *key; /* in a map */

	/* One of: */
	json_t *constant;
	const kf_expression *expression;
	kf_template *template;
	GPtrArray *members; /* of a list or map */
};

static kf_value *new_value(kf_block *block, const json_t *type)
{
	kf_value *value = kf_arena_new0(block->arena, kf_value);

	value->type = type;
	return value;
}

static kf_value *new_collection(kf_block *block, const json_t *type)
{
	kf_value *value = new_value(block, type);

	value->members = kf_arena_list(block->arena);
	return value;
}

static void add_field(kf_value *map, const char *key, kf_value *field)
{
	field->key = key;
	g_ptr_array_add(map->members, field);
}

const json_t *kf_value_type(const kf_value *value)
{
	return value->type;
}

static void check_type(kf_block *block, kf_place place, const char *what, const json_t *wanted,
		       const json_t *given)
{
	if (kf_schema_accepts(wanted, given))
		return;

	g_autofree char *wanted_name = kf_schema_describe(wanted);
	g_autofree char *given_name = kf_schema_describe(given);
	kf_mistake(block->mistakes, place, "wrong type: %s must be of type %s, not %s%s", what,
		   wanted_name, given_name,
		   g_str_equal(wanted_name, given_name) ? " with other fields" : "");
}

static kf_value *load_constant(kf_block *block, const kf_node *node, const json_t *wanted)
{
	static const char *const types[JSON_NULL + 1] = {
		[JSON_STRING] = "string", [JSON_INTEGER] = "integer", [JSON_REAL] = "number",
		[JSON_TRUE] = "boolean",  [JSON_FALSE] = "boolean",
	};
	json_t *constant =
		kf_node_is_null(node) ? json_null() : kf_node_value(node, wanted, block->mistakes);
	kf_value *value = new_value(block, kf_block_type(block, types[json_typeof(constant)]));

	if (node->plain && g_str_equal(node->text, "NULL") && kf_schema_is(wanted, "string"))
		kf_mistake(block->mistakes, node->place,
			   "YAML takes NULL for no value; put it in quotes");
	value->constant = kf_arena_json(block->arena, constant);
	return value;
}

static kf_value *load_template(kf_block *block, const kf_node *node, const json_t *wanted)
{
	kf_scanner scanner = kf_block_scanner(block, node);
	kf_value *value = new_value(block, kf_block_type(block, "string"));

	value->template = kf_template_read(&scanner);

	/* "{{Name}}" keeps its type, except that a number where text is wanted is written out. */
	const kf_expression *sole = kf_template_sole_expression(value->template);
	if (sole &&
	    !(kf_schema_is(wanted, "string") &&
	      kf_schema_accepts(kf_block_type(block, "number"), kf_expression_type(sole)))) {
		value->expression = sole;
		value->type = kf_expression_type(sole);
	}
	return value;
}

static kf_value *load_list(kf_block *block, const kf_node *node, const json_t *wanted)
{
	json_t *type = kf_arena_json(block->arena, json_pack("{s:s}", "type", "array"));
	const json_t *items = json_object_get(wanted, "items");
	kf_value *list = new_collection(block, type);

	kf_each(const kf_node, child, node->children) {
		kf_value *item =
			kf_load_value(block, child, items ?: json_object_get(type, "items"));

		if (list->members->len == 0)
			json_object_set(type, "items", (json_t *)(items ?: item->type));
		g_ptr_array_add(list->members, item);
	}
	return list;
}

static kf_value *load_map(kf_block *block, const kf_node *node, const json_t *wanted)
{
	json_t *type = kf_schema_new_object(block->arena);
	kf_value *map = new_collection(block, type);

	kf_each(const kf_node, child, node->children) {
		const char *key = child->key->text;
		kf_value *field = kf_load_value(block, child, kf_schema_field(wanted, key));

		kf_schema_add_field(type, key, field->type, true);
		add_field(map, key, field);
	}
	return map;
}

kf_value *kf_load_value(kf_block *block, const kf_node *node, const json_t *wanted)
{
	kf_value *value;

	if (!node)
		return NULL;
	if (node->kind == KF_NODE_LIST)
		value = load_list(block, node, wanted);
	else if (node->kind == KF_NODE_MAP)
		value = load_map(block, node, wanted);
	else if (strstr(node->text, "{{"))
		value = load_template(block, node, wanted);
	else
		return load_constant(block, node, wanted);

	check_type(block, node->place, node->key ? node->key->text : "this item", wanted,
		   value->type);
	return value;
}

kf_value *kf_load_bound(kf_block *block, const kf_node *node, int minimum)
{
	kf_value *value = kf_load_value(block, node, kf_block_type(block, "integer"));

	if (value && json_is_integer(value->constant)
		    ? json_integer_value(value->constant) < minimum
		    : node && kf_node_is_null(node))
		kf_mistake(block->mistakes, node->place, "%s must be a whole number from %d up",
			   node->key->text, minimum);
	return value;
}

static void bind_to_variable(kf_block *block, const kf_node *callee, const json_t *parameters,
			     const char *name, kf_value *arguments)
{
	const json_t *type = json_object_get(block->variables, name);

	if (type) {
		g_autofree char *what =
			g_strdup_printf("variable '%s', which %s takes,", name, callee->text);
		kf_value *value = new_value(block, type);

		check_type(block, callee->place, what, kf_schema_field(parameters, name), type);
		value->expression = kf_expression_of_variable(name, type, block->arena);
		add_field(arguments, name, value);
	} else if (kf_schema_requires(parameters, name)) {
		kf_mistake(block->mistakes, callee->place,
			   "%s needs '%s', and no variable of that name is set; give it in 'with:'",
			   callee->text, name);
	}
}

kf_value *kf_load_arguments(kf_block *block, const kf_node *callee, const kf_node *with,
			    const json_t *parameters, kf_binding binding)
{
	const json_t *fields = json_object_get(parameters, "properties");
	const GPtrArray *given = kf_node_map(with, block->mistakes);
	kf_value *arguments = new_collection(block, kf_block_type(block, "object"));

	kf_each(const kf_node, node, given) {
		const char *name = node->key->text;
		const json_t *wanted = json_object_get(fields, name);

		if (fields && !wanted) {
			g_autofree char *hint = kf_suggest_key(name, fields);

			kf_mistake(block->mistakes, node->key->place, "%s has no argument '%s'%s",
				   callee->text, name, hint);
		}
		add_field(arguments, name, kf_load_value(block, node, wanted));
	}
	kf_json_each_member(field, binding == KF_BIND_ALL ? fields : NULL)
		if (!kf_node_get(with, kf_json_key(field)))
			bind_to_variable(block, callee, parameters, kf_json_key(field), arguments);
	return arguments;
}

static json_t *get_members(const kf_value *value, const json_t *variables)
{
	bool is_list = kf_schema_is(value->type, "array");
	json_t *collection = is_list ? json_array() : json_object();

	kf_each(const kf_value, member, value->members) {
		json_t *got = kf_value_get(member, variables);

		if (!is_list)
			json_object_set_new(collection, member->key, got);
		else
			json_array_append_new(
				collection, json_is_null(got) ? kf_schema_zero(member->type) : got);
	}
	return collection;
}

json_t *kf_value_get(const kf_value *value, const json_t *variables)
{
	if (value->members)
		return get_members(value, variables);
	if (value->constant)
		return json_incref(value->constant);
	if (value->expression)
		return kf_expression_is_absent(value->expression, variables)
			       ? json_null()
			       : kf_expression_value(value->expression, variables);

	g_autofree char *text = kf_template_render(value->template, variables);
	return json_string_nocheck(text);
}

json_t *kf_value_get_fields(const kf_value *value, const json_t *schema, const json_t *variables)
{
	json_t *object = json_object();

	kf_each(const kf_value, member, value->members) {
		json_t *got = kf_value_get(member, variables);

		if (!json_is_null(got))
			json_object_set_new(object, member->key, got);
		else if (kf_schema_requires(schema, member->key))
			json_object_set_new(object, member->key,
					    kf_schema_zero(kf_schema_field(schema, member->key)));
	}
	return object;
}
