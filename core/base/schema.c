#include "base/schema.h"

#include <math.h>

#include "base/text.h"

#define FAULTS_SHOWN 10

bool kf_schema_is(const json_t *schema, const char *type)
{
	return g_strcmp0(kf_json_string(schema, "type"), type) == 0;
}

json_t *kf_schema_field(const json_t *schema, const char *name)
{
	return json_object_get(json_object_get(schema, "properties"), name);
}

bool kf_schema_requires(const json_t *schema, const char *name)
{
	kf_json_each(required, json_object_get(schema, "required"))
		if (g_strcmp0(json_string_value(required), name) == 0)
			return true;
	return false;
}

char *kf_suggest_key(const char *wrong, const json_t *object)
{
	g_autoptr(GPtrArray) names = g_ptr_array_new();

	kf_json_each_member(value, object)
		g_ptr_array_add(names, (char *)kf_json_key(value));
	return kf_text_suggest(wrong, names);
}

char *kf_schema_describe(const json_t *schema)
{
	const char *type = kf_json_string(schema, "type");
	const json_t *items = json_object_get(schema, "items");

	if (kf_schema_is(schema, "array") && kf_json_string(items, "type")) {
		g_autofree char *item = kf_schema_describe(items);

		return g_strconcat("list of ", item, NULL);
	}
	if (kf_schema_is(schema, "array"))
		return g_strdup("list");
	if (kf_schema_is(schema, "integer"))
		return g_strdup("int");
	if (kf_schema_is(schema, "boolean"))
		return g_strdup("bool");
	return g_strdup(type ? type : "any");
}

json_t *kf_schema_zero(const json_t *schema)
{
	if (kf_schema_is(schema, "string"))
		return json_string("");
	if (kf_schema_is(schema, "integer") || kf_schema_is(schema, "number"))
		return json_integer(0);
	if (kf_schema_is(schema, "boolean"))
		return json_false();
	if (kf_schema_is(schema, "array"))
		return json_array();
	if (!kf_schema_is(schema, "object"))
		return json_null();

	json_t *object = json_object();
	kf_json_each_member(field, json_object_get(schema, "properties"))
		json_object_set_new(object, kf_json_key(field), kf_schema_zero(field));
	return object;
}

static bool accepts_fields(const json_t *to, const json_t *from)
{
	if (!json_object_get(to, "properties") || !json_object_get(from, "properties"))
		return true;
	kf_json_each_member(field, json_object_get(from, "properties")) {
		const json_t *wanted = kf_schema_field(to, kf_json_key(field));

		if (!wanted || !kf_schema_accepts(wanted, field))
			return false;
	}
	kf_json_each(required, json_object_get(to, "required"))
		if (!kf_schema_field(from, json_string_value(required)))
			return false;
	return true;
}

bool kf_schema_accepts(const json_t *to, const json_t *from)
{
	const char *type = kf_json_string(from, "type");

	if (!type || !kf_json_string(to, "type"))
		return true;
	if (!kf_schema_is(to, type))
		return kf_schema_is(to, "number") && kf_schema_is(from, "integer");
	if (kf_schema_is(to, "array"))
		return kf_schema_accepts(json_object_get(to, "items"),
					 json_object_get(from, "items"));
	return accepts_fields(to, from);
}

json_t *kf_schema_portable(const json_t *schema)
{
	json_t *copy = json_copy((json_t *)schema);
	const json_t *items = json_object_get(schema, "items");
	const json_t *fields = json_object_get(schema, "properties");

	json_object_del(copy, "format");
	json_object_del(copy, "default");
	if (items)
		json_object_set_new(copy, "items", kf_schema_portable(items));
	if (fields)
		json_object_set_new(copy, "properties", json_object());
	kf_json_each_member(field, fields)
		json_object_set_new(json_object_get(copy, "properties"), kf_json_key(field),
				    kf_schema_portable(field));
	return copy;
}

/* A walk over one value. */
struct walk {
	GString *place; /* as in "Points[2].Line" */
	GString *faults;
	unsigned fault_count;
};

static json_t *conform(struct walk *walk, const json_t *schema, json_t *value);

G_GNUC_PRINTF(2, 3) static void fault(struct walk *walk, const char *format, ...)
{
	va_list args;

	if (walk->fault_count++ >= FAULTS_SHOWN)
		return;
	g_string_append_printf(walk->faults, "%s%s ", walk->faults->len ? "\n" : "",
			       walk->place->len ? walk->place->str : "the value");
	va_start(args, format);
	g_string_append_vprintf(walk->faults, format, args);
	va_end(args);
}

static void mismatch(struct walk *walk, const char *wanted, const json_t *value)
{
	g_autofree char *dumped = kf_json_dump(value);
	g_autofree char *given = kf_text_excerpt(dumped, 60);

	fault(walk, "must be %s, not %s", wanted, given);
}

static size_t enter_field(struct walk *walk, const char *name)
{
	size_t outer = walk->place->len;

	g_string_append_printf(walk->place, "%s%s", outer ? "." : "", name);
	return outer;
}

static void conform_field(struct walk *walk, const json_t *schema, const char *name, json_t *value,
			  json_t *into)
{
	const json_t *field = kf_schema_field(schema, name);
	bool absent = !value || json_is_null(value);
	size_t outer = enter_field(walk, name);

	if (absent && json_object_get(field, "default"))
		json_object_set(into, name, json_object_get(field, "default"));
	else if (!absent || (value && kf_schema_is(field, "array")))
		json_object_set_new(into, name, conform(walk, field, value));
	else if (kf_schema_requires(schema, name))
		fault(walk, "is missing");
	g_string_truncate(walk->place, outer);
}

static json_t *conform_object(struct walk *walk, const json_t *schema, json_t *value)
{
	const json_t *fields = json_object_get(schema, "properties");
	const json_t *others = json_object_get(schema, "additionalProperties");
	json_t *object = json_object();

	kf_json_each_member(member, value) {
		const char *name = kf_json_key(member);

		if (json_object_get(fields, name))
			continue;

		size_t outer = enter_field(walk, name);
		if (!fields || (others && !json_is_false(others))) {
			json_object_set_new(object, name, conform(walk, others, member));
		} else {
			g_autofree char *hint = kf_suggest_key(name, fields);

			fault(walk, "is not a known field%s", hint);
		}
		g_string_truncate(walk->place, outer);
	}
	kf_json_each_member(field, fields)
		conform_field(walk, schema, kf_json_key(field),
			      json_object_get(value, kf_json_key(field)), object);
	return object;
}

static json_t *conform_array(struct walk *walk, const json_t *schema, const json_t *value)
{
	const json_t *items = json_object_get(schema, "items");
	json_t *array = json_array();
	size_t outer = walk->place->len;

	for (size_t i = 0; i < json_array_size(value); i++) {
		g_string_append_printf(walk->place, "[%zu]", i);
		json_array_append_new(array, conform(walk, items, json_array_get(value, i)));
		g_string_truncate(walk->place, outer);
	}
	return array;
}

static void check_choices(struct walk *walk, const json_t *choices, const json_t *value)
{
	kf_json_each(choice, choices)
		if (json_equal(choice, value))
			return;

	g_autofree char *list = kf_json_dump(choices);
	g_autofree char *wanted = g_strconcat("one of ", list, NULL);
	mismatch(walk, wanted, value);
}

static bool is_whole_real(const json_t *value)
{
	double real = json_real_value(value);

	return json_is_real(value) && fabs(real) < 0x1p53 && real == floor(real);
}

static json_t *conform(struct walk *walk, const json_t *schema, json_t *value)
{
	const json_t *choices = json_object_get(schema, "enum");

	if (kf_schema_is(schema, "object") && json_is_object(value))
		return conform_object(walk, schema, value);
	if (kf_schema_is(schema, "array") && (json_is_array(value) || json_is_null(value)))
		return conform_array(walk, schema, value);
	if (kf_schema_is(schema, "integer") && is_whole_real(value))
		return json_integer(json_real_value(value));

	if (!kf_json_string(schema, "type") ||
	    (kf_schema_is(schema, "string") && json_is_string(value)) ||
	    (kf_schema_is(schema, "integer") && json_is_integer(value)) ||
	    (kf_schema_is(schema, "number") && json_is_number(value)) ||
	    (kf_schema_is(schema, "boolean") && json_is_boolean(value))) {
		if (choices)
			check_choices(walk, choices, value);
	} else {
		g_autofree char *type = kf_schema_describe(schema);
		g_autofree char *wanted = g_strconcat("of type ", type, NULL);

		mismatch(walk, wanted, value);
	}
	return json_incref(value);
}

json_t *kf_schema_conform(const json_t *schema, const json_t *value, GError **error)
{
	g_autoptr(GString) place = g_string_new(NULL);
	g_autoptr(GString) faults = g_string_new(NULL);
	struct walk walk = { .place = place, .faults = faults };
	g_autoptr(json_t) fitted = conform(&walk, schema, value ? (json_t *)value : json_null());

	if (walk.fault_count == 0)
		return g_steal_pointer(&fitted);
	if (walk.fault_count > FAULTS_SHOWN)
		g_string_append_printf(faults, "\n(and %u more)", walk.fault_count - FAULTS_SHOWN);
	kf_fail(error, KF_ERROR_MISTAKE, "%s", faults->str);
	return NULL;
}
