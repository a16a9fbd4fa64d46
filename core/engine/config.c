#include "engine/config.h"

#include "base/files.h"
#include "base/schema.h"
#include "base/text.h"
#include "flow/document.h"

#define CONFIG_SIZE_LIMIT (1 << 20)

struct kf_config {
	json_t *schema;
	json_t *sections;
};

static json_t *typed(const char *type)
{
	return json_pack("{s:s}", "type", type);
}

static json_t *with_default(const char *type, json_t *value)
{
	return json_pack("{s:s, s:o}", "type", type, "default", value);
}

static json_t *count(json_int_t fallback)
{
	return with_default("integer", json_integer(fallback));
}

static json_t *amount(double fallback)
{
	return with_default("number", json_real(fallback));
}

static json_t *strings(void)
{
	return json_pack("{s:s, s:o, s:[]}", "type", "array", "items", typed("string"), "default");
}

static json_t *record(json_t *fields)
{
	return json_pack("{s:s, s:o}", "type", "object", "properties", fields);
}

/* An object whose keys the user chooses. */
static json_t *table_of(json_t *value)
{
	return json_pack("{s:s, s:o}", "type", "object", "additionalProperties", value);
}

/* Takes pairs of a name and a schema. */
static json_t *fields(const char *name, ...) G_GNUC_NULL_TERMINATED;
static json_t *fields(const char *name, ...)
{
	json_t *object = json_object();
	va_list args;

	va_start(args, name);
	for (; name; name = va_arg(args, const char *))
		json_object_set_new(object, name, va_arg(args, json_t *));
	va_end(args);
	return record(object);
}

/* clang-format off */
static json_t *config_schema(void)
{
	return fields(
		"version", json_pack("{s:s, s:[i]}", "type", "integer", "enum", 1),
		"models", table_of(typed("string")),
		"fallbacks", table_of(typed("string")),
		"prices", table_of(fields(
			"input", amount(0),
			"output", amount(0),
			"cached", typed("number"),
			"cache_write", typed("number"),
			NULL)),
		"budget", fields(
			"tokens", count(0),
			"cost", amount(0),
			"seconds", amount(0),
			NULL),
		"requests", fields(
			"attempts", count(8),
			"backoff", amount(1),
			"silence", amount(600),
			"stream", with_default("boolean", json_true()),
			"max_output_tokens", count(0),
			"effort", typed("string"),
			"compact_above", count(150000),
			NULL),
		"plugins", fields(
			"memory_mb", count(4096),
			"timeout", amount(0),
			"workers", count(0),
			NULL),
		"sandbox", fields(
			"kind", json_pack("{s:s, s:[sss], s:s}", "type", "string",
					  "enum", "auto", "vm", "jail", "default", "auto"),
			"libvirt", typed("string"),
			"folders", strings(),
			"jobs", count(0),
			"builds", count(0),
			"vms", count(0),
			"vm_memory_mb", count(0),
			"cache_gb", amount(40),
			"guest_kernel", typed("string"),
			NULL),
		"batch", fields(
			"runs", count(256),
			"requests", count(32),
			"tasks", count(8),
			"sbatch", strings(),
			"folder", typed("string"),
			"node_folder", typed("string"),
			NULL),
		"mcp", table_of(fields(
			"command", strings(),
			"env", table_of(typed("string")),
			"timeout", amount(300),
			NULL)),
		NULL);
}
/* clang-format on */

static json_t *read_file(const char *path, const json_t *schema, GError **error)
{
	if (!g_file_test(path, G_FILE_TEST_EXISTS))
		return json_object();

	g_autoptr(GBytes) text = kf_file_read(path, CONFIG_SIZE_LIMIT, error);
	if (!text)
		return NULL;

	g_autoptr(kf_mistakes) mistakes = kf_mistakes_new();
	g_autoptr(kf_node) root = kf_document_parse(path, text, mistakes);
	g_autoptr(json_t) value = root ? kf_node_value(root, schema, mistakes) : NULL;

	if (!kf_mistakes_check(mistakes, error))
		return NULL;
	return json_is_object(value) ? g_steal_pointer(&value) : json_object();
}

static bool set_section(kf_config *config, const char *name, const json_t *value, GError **error)
{
	json_t *section = kf_schema_conform(kf_schema_field(config->schema, name), value, error);

	if (!section)
		return kf_fail_as(error, KF_ERROR_INPUT);
	json_object_set_new(config->sections, name, section);
	return true;
}

kf_config *kf_config_load(GError **error)
{
	g_autofree char *path = kf_home_path(KF_HOME_CONFIG, "config.yaml");
	g_autoptr(kf_config) config = g_new0(kf_config, 1);
	g_autoptr(json_t) empty = json_object();

	config->schema = config_schema();
	config->sections = read_file(path, config->schema, error);
	if (!config->sections)
		return NULL;

	kf_json_each_member(schema, json_object_get(config->schema, "properties")) {
		const char *name = kf_json_key(schema);

		if (kf_schema_is(schema, "object") && !json_object_get(config->sections, name))
			set_section(config, name, empty, NULL);
	}
	return g_steal_pointer(&config);
}

void kf_config_free(kf_config *config)
{
	if (!config)
		return;
	json_decref(config->schema);
	json_decref(config->sections);
	g_free(config);
}

const json_t *kf_config_section(const kf_config *config, const char *name)
{
	return json_object_get(config->sections, name);
}

bool kf_config_set(kf_config *config, const char *section, const char *key, json_t *value,
		   GError **error)
{
	g_autoptr(json_t) changed = json_copy(json_object_get(config->sections, section));

	json_object_set_new(changed, key, value);
	return set_section(config, section, changed, error) || kf_fail_in(error, "%s", section);
}
