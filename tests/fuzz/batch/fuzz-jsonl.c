#include "batch/jsonl.h"
#include "fuzz.h"
#include "json-mutator.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autoptr(GBytes) file = g_bytes_new(data, size);
	g_autoptr(GArray) lines = kf_jsonl_split(file, NULL);
	g_autoptr(json_t) fields = json_pack("{s:{}}", "Rev");
	size_t previous = 0;

	for (size_t i = 0; lines && i < lines->len; i++) {
		const kf_jsonl_line *line = &g_array_index(lines, kf_jsonl_line, i);
		g_autoptr(GError) error = NULL;
		g_autoptr(json_t) parsed = kf_jsonl_parse(line, fields, &error);

		g_assert(line->number > previous && line->size);
		g_assert(parsed ? json_is_object(json_object_get(parsed, "inputs")) : !!error);
		previous = line->number;
	}
	return 0;
}
