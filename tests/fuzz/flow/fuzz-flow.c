/* Loads any text as a flow that may call itself and use itself as a prompt. Seed it with flows/. */
#include "flow/flow.h"
#include "fuzz.h"

/* Takes the place of the registry, whose plugins need workers: each tool has the same fields. */
const kf_tool *kf_registry_find(G_GNUC_UNUSED const kf_registry *registry, const char *name,
				GError **error)
{
	static kf_tool tool = { .name = "tool", .description = "" };

	if (!tool.arguments)
		tool.arguments = tool.results = json_pack(
			"{s:s, s:{s:{s:s}, s:{s:s, s:{s:s}}}}", "type", "object", "properties", "A",
			"type", "string", "B", "type", "array", "items", "type", "integer");
	if (*name != 'x')
		return &tool;
	kf_fail(error, KF_ERROR_INPUT, "unknown tool");
	return NULL;
}

GPtrArray *kf_registry_match(const kf_registry *registry, G_GNUC_UNUSED const char *prefix,
			     GError **error)
{
	GPtrArray *matches = g_ptr_array_new();

	g_ptr_array_add(matches, (void *)kf_registry_find(registry, "tool", error));
	return matches;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autoptr(json_t) sources =
		json_pack("{s:s, s:{s:o}}", "root", "/nowhere/f.yaml", "files", "/nowhere/f.yaml",
			  kf_json_text((const char *)data, size));
	g_autoptr(GError) error = NULL;
	g_autoptr(kf_flow) flow = kf_flow_reload(sources, NULL, &error);

	g_assert(!flow != !error);
	return 0;
}
