/* What a worker or the cache says of some tools. A description that passes must be safe to use. */
#include "base/schema.h"
#include "fuzz.h"
#include "json-mutator.h"
#include "plugin/description.h"

static void use(const json_t *schema)
{
	g_autoptr(json_t) zero = kf_schema_zero(schema);

	json_decref(kf_schema_conform(schema, zero, NULL));
	json_decref(kf_schema_portable(schema));
	kf_schema_accepts(schema, schema);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autoptr(json_t) description = kf_json_parse((const char *)data, size, NULL);

	if (!kf_description_check(description, NULL))
		return 0;
	kf_json_each(entry, description) {
		kf_tool *tool = kf_tool_new(&(kf_plugin){}, entry);

		use(tool->arguments);
		use(tool->results);
		kf_tool_free(tool);
	}
	return 0;
}
