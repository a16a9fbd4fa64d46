#include "flow/template.h"
#include "fuzz.h"

static const char types_text[] =
	"{\"A\": {\"type\": \"string\", \"enum\": [\"a\"]}, \"N\": {\"type\": \"integer\"}, \"X\": {},"
	" \"L\": {\"type\": \"array\", \"items\": {\"type\": \"object\", \"properties\": {\"F\": {}}}}}";
static const char values_text[] = "{\"A\": \"a\", \"X\": 1.5, \"L\": [{\"F\": [1]}]}";

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autofree char *text = g_utf8_make_valid((const char *)data, size);
	g_autoptr(json_t) types = kf_json_parse(types_text, -1, NULL);
	g_autoptr(json_t) values = kf_json_parse(values_text, -1, NULL);
	g_autoptr(kf_arena) arena = kf_arena_new();
	g_autoptr(kf_mistakes) mistakes = kf_mistakes_new();
	kf_node node = { .text = text, .spelling = text, .place = { "fuzz", 1, 1 } };
	kf_scanner scanner = kf_scanner_for(&node, types, arena, mistakes);
	kf_template *template = kf_template_read(&scanner);

	if (kf_mistakes_check(mistakes, NULL)) {
		g_autofree char *rendered = kf_template_render(template, values);

		g_assert(g_utf8_validate(rendered, -1, NULL));
	}
	return 0;
}
