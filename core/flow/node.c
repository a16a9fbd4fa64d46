/* Reading a document's nodes as what they should be. */
#include <string.h>

#include "base/schema.h"
#include "base/text.h"
#include "base/util.h"
#include "flow/document.h"

const kf_node *kf_node_get(const kf_node *node, const char *key)
{
	if (!node || node->kind != KF_NODE_MAP)
		return NULL;
	kf_each(const kf_node, child, node->children)
		if (g_str_equal(child->key->text, key))
			return child;
	return NULL;
}

static bool is_word(const kf_node *node, const char *word)
{
	return node->plain && g_ascii_strcasecmp(node->text, word) == 0;
}

bool kf_node_is_null(const kf_node *node)
{
	return !node || is_word(node, "") || is_word(node, "~") || is_word(node, "null");
}

static bool expect(const kf_node *node, kf_node_kind kind, kf_mistakes *mistakes)
{
	static const char *const names[] = {
		[KF_NODE_SCALAR] = "a single value",
		[KF_NODE_LIST] = "a list",
		[KF_NODE_MAP] = "a map of 'key: value'",
	};

	if (!node || (kind != KF_NODE_SCALAR && kf_node_is_null(node)))
		return false;
	if (node->kind != kind)
		kf_mistake(mistakes, node->place, "%s must be %s, not %s",
			   node->key ? node->key->text : "this", names[kind], names[node->kind]);
	return node->kind == kind;
}

const char *kf_node_text(const kf_node *node, kf_mistakes *mistakes)
{
	return expect(node, KF_NODE_SCALAR, mistakes) ? node->text : NULL;
}

const GPtrArray *kf_node_list(const kf_node *node, kf_mistakes *mistakes)
{
	return expect(node, KF_NODE_LIST, mistakes) ? node->children : NULL;
}

const GPtrArray *kf_node_map(const kf_node *node, kf_mistakes *mistakes)
{
	return expect(node, KF_NODE_MAP, mistakes) ? node->children : NULL;
}

void kf_node_check_keys(const kf_node *node, const char *keys, kf_mistakes *mistakes)
{
	const GPtrArray *values = kf_node_map(node, mistakes);
	g_auto(GStrv) known = g_strsplit(keys, " ", 0);
	const GPtrArray names = { .pdata = (void **)known, .len = g_strv_length(known) };

	kf_each(const kf_node, value, values) {
		const kf_node *key = value->key;

		if (g_strv_contains((const char *const *)known, key->text))
			continue;

		g_autofree char *hint = kf_text_suggest(key->text, &names);
		g_autofree char *all = g_strjoinv(", ", known);
		kf_mistake(mistakes, key->place, "unknown key '%s'%s%s", key->text,
			   *hint ? hint : "; the keys here are ", *hint ? "" : all);
	}
}

static json_t *scalar_value(const kf_node *node, const json_t *schema)
{
	bool wants_bool = kf_schema_is(schema, "boolean");

	if (kf_node_is_null(node))
		return json_null();
	if (!node->plain || kf_schema_is(schema, "string"))
		return kf_json_text(node->text, -1);
	if (is_word(node, "true") || (wants_bool && (is_word(node, "yes") || is_word(node, "on"))))
		return json_true();
	if (is_word(node, "false") || (wants_bool && (is_word(node, "no") || is_word(node, "off"))))
		return json_false();

	g_autoptr(json_t) number = kf_json_parse(node->text, -1, NULL);
	return json_is_number(number) ? g_steal_pointer(&number) : kf_json_text(node->text, -1);
}

static json_t *conformed(const kf_node *node, const json_t *schema, const json_t *value,
			 kf_mistakes *mistakes)
{
	g_autoptr(GError) error = NULL;
	json_t *fitted = kf_schema_conform(schema, value, &error);

	if (fitted)
		return fitted;
	kf_mistake(mistakes, node->place, "%s%s%s", node->key ? node->key->text : "",
		   node->key ? ": " : "", g_strdelimit(error->message, "\n", ';'));
	return json_null();
}

static json_t *map_value(const kf_node *node, const json_t *schema, kf_mistakes *mistakes)
{
	const json_t *fields = json_object_get(schema, "properties");
	const json_t *others = json_object_get(schema, "additionalProperties");
	json_t *object = json_object();

	kf_each(const kf_node, child, node->children) {
		const char *key = child->key->text;
		const json_t *field = fields ? json_object_get(fields, key) : others;

		if (fields && !field) {
			g_autofree char *hint = kf_suggest_key(key, fields);

			kf_mistake(mistakes, child->key->place, "unknown key '%s'%s", key, hint);
		} else if (!field || !kf_node_is_null(child)) {
			json_t *value = kf_node_value(child, field, mistakes);

			if (!field || !json_is_null(value))
				json_object_set_new(object, key, value);
		}
	}
	return object;
}

static json_t *list_value(const kf_node *node, const json_t *schema, kf_mistakes *mistakes)
{
	const json_t *items = json_object_get(schema, "items");
	json_t *array = json_array();

	kf_each(const kf_node, child, node->children) {
		json_t *value = kf_node_value(child, items, mistakes);

		if (!items || !json_is_null(value))
			json_array_append_new(array, value);
	}
	return array;
}

json_t *kf_node_value(const kf_node *node, const json_t *schema, kf_mistakes *mistakes)
{
	if (!node || (kf_node_is_null(node) && kf_schema_is(schema, "object")))
		return json_null();

	g_autoptr(json_t) value = node->kind == KF_NODE_MAP    ? map_value(node, schema, mistakes)
				  : node->kind == KF_NODE_LIST ? list_value(node, schema, mistakes)
							       : scalar_value(node, schema);
	return conformed(node, schema, value, mistakes);
}
