#include "fuzz.h"
#include "lib/each.h"
#include "lib/series/hunks.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autofree char *text = g_strndup((const char *)data, size);
	g_autoptr(GPtrArray) files = kf_hunks_parse(text ?: "");

	kf_each(const kf_patched_file, file, files) {
		unsigned number = 5;

		g_assert(g_utf8_validate(file->path, -1, NULL));
		g_assert(file->header.size <= file->whole.size && file->whole.size <= size);
		kf_each_line(line, file) g_assert(line->text.at + line->text.size <=
						  file->whole.at + file->whole.size);
		kf_hunks_follow(file, &number);
	}
	return 0;
}
