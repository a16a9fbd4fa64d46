/* Declarations of inputs, outputs and results, which become schemas. */
#include <string.h>

#include "base/text.h"
#include "flow/loader.h"

static const struct {
	const char *name, *type, *format;
} type_names[] = {
	{ "string", "string", NULL },   { "text", "string", "text" },
	{ "path", "string", "path" },   { "program", "string", "program" },
	{ "int", "integer", NULL },     { "integer", "integer", NULL },
	{ "number", "number", NULL },   { "bool", "boolean", NULL },
	{ "boolean", "boolean", NULL }, { "list", "array", NULL },
	{ "array", "array", NULL },     { "object", "object", NULL },
	{ "any", NULL, NULL },
};

static json_t *load_declaration(kf_block *block, const kf_node *node);

json_t *kf_schema_new_object(kf_arena *arena)
{
	return kf_arena_json(
		arena, json_pack("{s:s, s:{}, s:[]}", "type", "object", "properties", "required"));
}

void kf_schema_add_field(json_t *object, const char *name, const json_t *type, bool required)
{
	json_object_set_new(json_object_get(object, "properties"), name,
			    type ? json_incref((json_t *)type) : json_object());
	if (required)
		json_array_append_new(json_object_get(object, "required"), json_string(name));
}

static json_t *load_named_type(kf_block *block, const kf_node *node)
{
	g_autoptr(GPtrArray) names = g_ptr_array_new();

	for (size_t i = 0; i < G_N_ELEMENTS(type_names); i++) {
		g_autofree char *list_name = g_strdup_printf("[%s]", type_names[i].name);
		g_autoptr(json_t) type = json_pack("{s:s*, s:s*}", "type", type_names[i].type,
						   "format", type_names[i].format);

		if (g_ascii_strcasecmp(node->text, type_names[i].name) == 0)
			return g_steal_pointer(&type);
		if (g_ascii_strcasecmp(node->text, list_name) == 0)
			return json_pack("{s:s, s:O}", "type", "array", "items", type);
		g_ptr_array_add(names, (char *)type_names[i].name);
	}

	g_autofree char *hint = kf_text_suggest(node->text, names);
	kf_mistake(
		block->mistakes, node->place, "unknown type '%s'%s", node->text,
		*hint ? hint
		      : "; the types are string, text, path, int, number, bool, object and [TYPE]");
	return json_object();
}

static json_t *load_list_type(kf_block *block, const kf_node *node)
{
	if (node->children->len == 1)
		return json_pack("{s:s, s:o}", "type", "array", "items",
				 load_declaration(block, node->children->pdata[0]));
	kf_mistake(block->mistakes, node->place, "a list has one type of item, as in [string]");
	return json_object();
}

static bool applies(kf_block *block, const kf_node *node, const json_t *schema, const char *type)
{
	if (node && !kf_schema_is(schema, type))
		kf_mistake(block->mistakes, node->key->place, "'%s' does not go with this type",
			   node->key->text);
	return node && kf_schema_is(schema, type);
}

static void refine(kf_block *block, const kf_node *node, json_t *schema)
{
	const kf_node *items = kf_node_get(node, "items");
	const kf_node *fields = kf_node_get(node, "fields");
	const kf_node *choices = kf_node_get(node, "choices");

	if (applies(block, items, schema, "array"))
		json_object_set_new(schema, "items", load_declaration(block, items));

	/* On a list, these two are about its items. */
	json_t *element = json_object_get(schema, "items") ?: schema;
	if (applies(block, fields, element, "object"))
		json_object_update(element, kf_load_fields(block, fields));
	if (applies(block, choices, element, "string")) {
		g_autoptr(json_t) list =
			json_pack("{s:s, s:{s:s}}", "type", "array", "items", "type", "string");

		json_object_set_new(element, "enum", kf_node_value(choices, list, block->mistakes));
	}
}

static json_t *load_full_declaration(kf_block *block, const kf_node *node)
{
	const kf_node *type = kf_load_required(block, node, "type", "say string, int, bool, ...");
	const kf_node *fallback = kf_node_get(node, "default");
	const char *doc = kf_node_text(kf_node_get(node, "doc"), block->mistakes);
	json_t *schema = type ? load_declaration(block, type) : json_object();

	kf_node_check_keys(node, "type doc default optional choices items fields", block->mistakes);
	refine(block, node, schema);
	if (doc)
		json_object_set_new(schema, "description", json_string(doc));
	if (fallback)
		json_object_set_new(schema, "default",
				    kf_node_value(fallback, schema, block->mistakes));
	return schema;
}

static json_t *load_declaration(kf_block *block, const kf_node *node)
{
	switch (node->kind) {
	case KF_NODE_SCALAR:
		return load_named_type(block, node);
	case KF_NODE_LIST:
		return load_list_type(block, node);
	default:
		return load_full_declaration(block, node);
	}
}

json_t *kf_load_fields(kf_block *block, const kf_node *node)
{
	const GPtrArray *declarations = kf_node_map(node, block->mistakes);
	json_t *object = kf_schema_new_object(block->arena);

	kf_each(const kf_node, declaration, declarations) {
		const char *name = declaration->key->text;
		g_autoptr(json_t) type = load_declaration(block, declaration);
		g_autoptr(json_t) optional =
			kf_node_value(kf_node_get(declaration, "optional"),
				      kf_block_type(block, "boolean"), block->mistakes);

		if (kf_is_variable_name(name))
			kf_schema_add_field(object, name, type,
					    !json_is_true(optional) &&
						    !json_object_get(type, "default"));
		else
			kf_mistake(block->mistakes, declaration->key->place,
				   "'%s' cannot be a name; use letters, digits and '_'", name);
	}
	return object;
}
