#include "mcp/reduce.h"

#include <string.h>

#include "base/schema.h"

/* References can make a small schema endless, or double it at each level. */
#define DEPTH_LIMIT 24
#define NODE_LIMIT 2000
#define TEXT_LIMIT (256 << 10)

struct walk {
	const json_t *root;
	GPtrArray *path; /* the schemas that are being reduced */
	size_t nodes, text;
};

static json_t *reduce(struct walk *walk, const json_t *schema);

static bool holds(const json_t *list, const json_t *value)
{
	kf_json_each(item, list)
		if (json_equal(item, value))
			return true;
	return false;
}

/* The object's member KEY, which becomes EMPTY if there is none. Takes EMPTY. */
static json_t *member(json_t *object, const char *key, json_t *empty)
{
	if (json_object_get(object, key))
		json_decref(empty);
	else
		json_object_set_new(object, key, empty);
	return json_object_get(object, key);
}

/* Only references into the same document, as in "#/$defs/Point". */
static const json_t *resolve(const json_t *root, const char *reference)
{
	if (!reference || !g_str_has_prefix(reference, "#/") || strlen(reference) > 1000)
		return NULL;

	g_auto(GStrv) names = g_strsplit(reference + 2, "/", -1);
	for (char **name = names; *name; name++) {
		g_autofree char *unescaped = g_uri_unescape_string(*name, NULL);
		g_autoptr(GString) key = g_string_new(unescaped);

		g_string_replace(key, "~1", "/", 0);
		g_string_replace(key, "~0", "~", 0);
		root = json_is_array(root) ? json_array_get(root, strtoul(key->str, NULL, 10))
					   : json_object_get(root, key->str);
	}
	return root;
}

/* The one type that it allows besides null, or NULL. */
static const char *type_of(const json_t *schema)
{
	static const char *const types[] = {
		"string", "integer", "number", "boolean", "array", "object", NULL,
	};
	const char *type = kf_json_string(schema, "type");

	kf_json_each(choice, json_object_get(schema, "type")) {
		if (g_strcmp0(json_string_value(choice), "null") == 0)
			continue;
		if (type)
			return NULL;
		type = json_string_value(choice);
	}
	if (!json_object_get(schema, "type") && json_object_get(schema, "properties"))
		return "object";
	return type && g_strv_contains(types, type) ? type : NULL;
}

/* NULL unless it is a choice of strings. */
static json_t *choices_of(const json_t *schema)
{
	g_autoptr(json_t) choices = json_array();

	if (kf_json_string(schema, "const"))
		return json_pack("[O]", json_object_get(schema, "const"));
	kf_json_each(choice, json_object_get(schema, "enum")) {
		if (json_is_string(choice))
			json_array_append(choices, choice);
		else if (!json_is_null(choice))
			return NULL;
	}
	return json_array_size(choices) ? g_steal_pointer(&choices) : NULL;
}

static json_t *description_of(const json_t *schema, bool has_choices)
{
	static const char *const keywords[] = {
		"enum",    "const",   "default",  "format",   "pattern",
		"minimum", "maximum", "minItems", "maxItems", NULL,
	};
	g_autoptr(GString) text = g_string_new(kf_json_string(schema, "description"));

	for (const char *const *key = keywords + (has_choices ? 2 : 0); *key; key++) {
		const json_t *value = json_object_get(schema, *key);
		g_autofree char *dumped = kf_json_dump(value);

		if (value && !json_is_null(value))
			g_string_append_printf(text, "%s(%s: %s)", text->len ? " " : "", *key,
					       dumped);
	}
	return text->len ? json_string(text->str) : NULL;
}

static void reduce_fields(struct walk *walk, const json_t *schema, json_t *reduced)
{
	const json_t *others = json_object_get(schema, "additionalProperties");

	kf_json_each_member(field, json_object_get(schema, "properties"))
		json_object_set_new(member(reduced, "properties", json_object()),
				    kf_json_key(field), reduce(walk, field));
	if (json_is_array(json_object_get(schema, "required")))
		json_object_set_new(reduced, "required",
				    json_copy(json_object_get(schema, "required")));
	if ((others && !json_is_false(others)) || json_object_get(schema, "patternProperties"))
		json_object_set_new(reduced, "additionalProperties", json_true());
}

static json_t *reduce_own_keywords(struct walk *walk, const json_t *schema)
{
	const json_t *items = json_object_get(schema, "items");
	json_t *choices = choices_of(schema);
	json_t *reduced =
		json_pack("{s:s*, s:o*, s:o*}", "type", choices ? "string" : type_of(schema),
			  "enum", choices, "description", description_of(schema, choices));

	walk->text += json_dumpb(reduced, NULL, 0, 0);
	walk->nodes += json_object_size(json_object_get(schema, "properties")) +
		       json_array_size(json_object_get(schema, "required"));
	reduce_fields(walk, schema, reduced);
	if (items && !json_object_get(schema, "prefixItems"))
		json_object_set_new(reduced, "items", reduce(walk, items));
	return reduced;
}

/* Makes REDUCED say what MORE says too. Takes MORE, which may be NULL. */
static void intersect(json_t *reduced, json_t *more)
{
	kf_json_each_member(field, json_object_get(more, "properties"))
		intersect(member(member(reduced, "properties", json_object()), kf_json_key(field),
				 json_object()),
			  json_incref(field));
	json_array_extend(json_object_get(reduced, "required"), json_object_get(more, "required"));
	json_object_update_missing(reduced, more);
	json_decref(more);
}

static void unite(json_t *reduced, const json_t *other);

static void unite_fields(json_t *reduced, const json_t *other)
{
	json_t *fields = json_object_get(reduced, "properties");
	json_t *required = json_object_get(reduced, "required");

	if (!fields || !json_object_get(other, "properties") ||
	    json_object_get(other, "additionalProperties"))
		json_object_set_new(reduced, "additionalProperties", json_true());
	kf_json_each_member(field, json_object_get(other, "properties")) {
		if (json_object_get(fields, kf_json_key(field)))
			unite(json_object_get(fields, kf_json_key(field)), field);
		else
			json_object_set(fields, kf_json_key(field), field);
	}
	for (size_t i = json_array_size(required); i-- > 0;)
		if (!holds(json_object_get(other, "required"), json_array_get(required, i)))
			json_array_remove(required, i);
}

/* Makes REDUCED take the values of OTHER too. */
static void unite(json_t *reduced, const json_t *other)
{
	const char *type = kf_json_string(other, "type");
	json_t *choices = json_object_get(reduced, "enum");

	if (g_strcmp0(type, kf_json_string(reduced, "type")) != 0) {
		json_object_clear(reduced);
	} else if (!type || kf_schema_is(other, "object")) {
		unite_fields(reduced, other);
	} else if (json_object_get(reduced, "items")) {
		unite(json_object_get(reduced, "items"), json_object_get(other, "items"));
	} else if (json_array_extend(choices, json_object_get(other, "enum")) < 0) {
		json_object_del(reduced, "enum");
	}
}

static json_t *reduce_alternatives(struct walk *walk, const json_t *alternatives)
{
	json_t *united = NULL;

	kf_json_each(alternative, alternatives) {
		if (kf_schema_is(alternative, "null"))
			continue;

		g_autoptr(json_t) reduced = reduce(walk, alternative);
		if (united)
			unite(united, reduced);
		else
			united = g_steal_pointer(&reduced);
	}
	return united;
}

static json_t *reduce(struct walk *walk, const json_t *schema)
{
	if (!json_is_object(schema) || walk->path->len == DEPTH_LIMIT || walk->nodes > NODE_LIMIT ||
	    walk->text > TEXT_LIMIT || g_ptr_array_find(walk->path, schema, NULL))
		return json_object();

	g_ptr_array_add(walk->path, (void *)schema);
	walk->nodes += 1 + json_array_size(json_object_get(schema, "allOf")) +
		       json_array_size(json_object_get(schema, "anyOf")) +
		       json_array_size(json_object_get(schema, "oneOf"));

	json_t *reduced = reduce_own_keywords(walk, schema);
	intersect(reduced, reduce(walk, resolve(walk->root, kf_json_string(schema, "$ref"))));
	kf_json_each(part, json_object_get(schema, "allOf"))
		intersect(reduced, reduce(walk, part));
	intersect(reduced, reduce_alternatives(walk, json_object_get(schema, "anyOf")));
	intersect(reduced, reduce_alternatives(walk, json_object_get(schema, "oneOf")));
	g_ptr_array_set_size(walk->path, walk->path->len - 1);
	return reduced;
}

/* Leaves only what goes with the type. Some providers refuse a list that has no items. */
static json_t *tidy(const json_t *reduced)
{
	const json_t *fields =
		kf_schema_is(reduced, "object") ? json_object_get(reduced, "properties") : NULL;
	json_t *schema = json_pack(
		"{s:O*, s:O*, s:O*, s:o*, s:O*}", "type", json_object_get(reduced, "type"),
		"description", json_object_get(reduced, "description"), "enum",
		kf_schema_is(reduced, "string") ? json_object_get(reduced, "enum") : NULL, "items",
		kf_schema_is(reduced, "array") ? tidy(json_object_get(reduced, "items")) : NULL,
		"additionalProperties",
		fields ? json_object_get(reduced, "additionalProperties") : NULL);

	kf_json_each_member(field, fields) {
		const char *name = kf_json_key(field);

		json_object_set_new(member(schema, "properties", json_object()), name, tidy(field));
		if (kf_schema_requires(reduced, name))
			json_array_append_new(member(schema, "required", json_array()),
					      json_string(name));
	}
	return schema;
}

json_t *kf_mcp_reduce(const json_t *schema)
{
	g_autoptr(GPtrArray) path = g_ptr_array_new();
	g_autoptr(json_t) reduced = reduce(&(struct walk){ .root = schema, .path = path }, schema);

	json_object_set_new(reduced, "type", json_string("object"));

	/* Deeper down, an object without fields is a table. Here it means no arguments. */
	json_t *tidied = tidy(reduced);
	if (json_object_get(schema, "properties") &&
	    !json_object_get(reduced, "additionalProperties"))
		member(tidied, "properties", json_object());
	return tidied;
}

json_t *kf_mcp_loosen(const json_t *schema)
{
	const json_t *items = json_object_get(schema, "items");
	json_t *loose = json_pack("{s:O*, s:O*, s:o*}", "type", json_object_get(schema, "type"),
				  "description", json_object_get(schema, "description"), "items",
				  items ? kf_mcp_loosen(items) : NULL);

	kf_json_each_member(field, json_object_get(schema, "properties")) {
		json_object_set_new(member(loose, "properties", json_object()), kf_json_key(field),
				    kf_mcp_loosen(field));
		json_object_set_new(loose, "additionalProperties", json_true());
	}
	return loose;
}
