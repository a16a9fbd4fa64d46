#include "plugin/worker/tools.h"

#include <dlfcn.h>
#include <string.h>

#include "plugin/description.h"

#define BASE_TYPE(TYPE) ((TYPE) & (KFLOW_LIST - 1))

/* What an older plugin lacks is zero, and what a newer one adds is left behind. */
static void copy_struct(void *own, size_t own_size, const void *theirs, size_t their_size)
{
	memset(own, 0, own_size);
	memcpy(own, theirs, MIN(own_size, their_size));
}

static bool add_tool(GArray *tools, const kflow_tool *declared, GError **error)
{
	kflow_tool tool;

	copy_struct(&tool, sizeof(tool), declared, declared->size);
	if (!tool.field_size)
		return kf_fail(error, KF_ERROR_FAILED, "tool %u lacks KFLOW_TOOL_INIT",
			       tools->len + 1);
	if (!tool.name || !tool.run)
		return kf_fail(error, KF_ERROR_FAILED, "tool %u lacks .%s", tools->len + 1,
			       tool.name ? "run" : "name");
	g_array_append_val(tools, tool);
	return true;
}

GArray *kf_tools_load(const char *path, GError **error)
{
	g_autoptr(GArray) tools = g_array_new(FALSE, FALSE, sizeof(kflow_tool));
	void *module = dlopen(path, RTLD_NOW);
	const kflow_tool *const *(*list)(void) =
		module ? dlsym(module, "kflow_plugin_tools") : NULL;

	if (!list) {
		kf_fail(error, KF_ERROR_FAILED, "cannot load the plugin: %s", dlerror());
		return NULL;
	}
	for (const kflow_tool *const *at = list(); at && *at; at++)
		if (!add_tool(tools, *at, error))
			return NULL;
	return g_steal_pointer(&tools);
}

const kflow_tool *kf_tools_find(const GArray *tools, const char *name, GError **error)
{
	for (guint i = 0; i < tools->len; i++)
		if (g_strcmp0(g_array_index(tools, kflow_tool, i).name, name) == 0)
			return &g_array_index(tools, kflow_tool, i);
	kf_fail(error, KF_ERROR_FAILED, "the plugin has changed, and has no tool '%s' now", name);
	return NULL;
}

/* A place in one tool's fields. */
typedef struct {
	size_t field_size;
	unsigned depth;
} level;

static bool add_fields(json_t *schema, const kflow_field *fields, level at, GError **error);

static json_t *describe_value(const kflow_field *field, level at, GError **error)
{
	static const char *const types[] = {
		[KFLOW_STRING] = "string", [KFLOW_INT] = "integer",   [KFLOW_NUMBER] = "number",
		[KFLOW_BOOL] = "boolean",  [KFLOW_OBJECT] = "object", [KFLOW_PATH] = "string",
	};
	uint32_t type = BASE_TYPE(field->type);

	if (type >= G_N_ELEMENTS(types)) {
		kf_fail(error, KF_ERROR_FAILED, "field '%s' has an unknown type", field->name);
		return NULL;
	}

	g_autoptr(json_t) schema = json_pack("{s:s*, s:s*, s:o*}", "type", types[type], "format",
					     type == KFLOW_PATH ? "path" : NULL, "enum",
					     field->choices ? json_array() : NULL);
	for (const char *const *choice = field->choices; choice && *choice; choice++)
		json_array_append_new(json_object_get(schema, "enum"), kf_json_text(*choice, -1));
	if (type == KFLOW_OBJECT && field->fields && !add_fields(schema, field->fields, at, error))
		return NULL;
	return g_steal_pointer(&schema);
}

static bool add_field(json_t *object, const kflow_field *field, level at, GError **error)
{
	json_t *properties = json_object_get(object, "properties");
	g_autofree char *name = g_utf8_make_valid(field->name, -1);

	if (json_object_get(properties, name))
		return kf_fail(error, KF_ERROR_FAILED, "field '%s' is declared twice", name);

	json_t *schema = describe_value(field, at, error);
	if (!schema)
		return false;
	if (field->type & KFLOW_LIST)
		schema = json_pack("{s:s, s:o}", "type", "array", "items", schema);
	if (field->doc && *field->doc)
		json_object_set_new(schema, "description", kf_json_text(field->doc, -1));
	if (!(field->type & KFLOW_OPTIONAL))
		json_array_append_new(json_object_get(object, "required"), json_string(name));
	json_object_set_new(properties, name, schema);
	return true;
}

static bool add_fields(json_t *schema, const kflow_field *fields, level at, GError **error)
{
	if (++at.depth > KF_FIELD_DEPTH_LIMIT)
		return kf_fail(error, KF_ERROR_FAILED, "fields nest more than %d deep",
			       KF_FIELD_DEPTH_LIMIT);

	json_object_set_new(schema, "properties", json_object());
	json_object_set_new(schema, "required", json_array());
	for (const char *next = (const char *)fields; next; next += at.field_size) {
		kflow_field field;

		copy_struct(&field, sizeof(field), next, at.field_size);
		if (!field.name)
			break;
		if (!add_field(schema, &field, at, error))
			return false;
	}
	return true;
}

static bool add_schema(json_t *entry, const char *key, const kflow_tool *tool,
		       const kflow_field *fields, GError **error)
{
	json_t *schema = json_pack("{s:s}", "type", "object");

	json_object_set_new(entry, key, schema);
	/* A tool that leaves its fields to .shape takes any until it is shaped. */
	if (!fields && tool->shape)
		return true;
	return add_fields(schema, fields, (level){ .field_size = tool->field_size }, error) ||
	       kf_fail_in(error, "tool '%s'", tool->name);
}

json_t *kf_tools_describe(const GArray *tools, GError **error)
{
	g_autoptr(json_t) description = json_array();

	for (guint i = 0; i < tools->len; i++) {
		const kflow_tool *tool = &g_array_index(tools, kflow_tool, i);
		json_t *entry =
			json_pack("{s:o, s:o, s:I, s:b, s:I}", "name", kf_json_text(tool->name, -1),
				  "description", kf_json_text(tool->description, -1), "flags",
				  (json_int_t)tool->flags, "shape", tool->shape != NULL, "timeout",
				  (json_int_t)tool->timeout);

		json_array_append_new(description, entry);
		if (!add_schema(entry, "arguments", tool, tool->arguments, error) ||
		    !add_schema(entry, "results", tool, tool->results, error))
			return NULL;
	}
	return g_steal_pointer(&description);
}
