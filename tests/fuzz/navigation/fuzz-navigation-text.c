#include "codesearch/query.h"
#include "fuzz.h"
#include "history/suspects.h"
#include "maintainers/sections.h"

static bool is_folder(const char *path, G_GNUC_UNUSED void *data)
{
	return g_str_equal(path, "fs");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autofree char *text = g_strndup(size ? (const char *)data : "", size);
	g_auto(suspects) found G_GNUC_UNUSED = suspects_in(text);
	g_auto(query) name = { 0 };

	if (query_parse(&name, text))
		g_assert_true(*name.name && g_str_is_ascii(name.name));

	g_autoptr(GPtrArray) sections = sections_parse(text);
	for (unsigned i = 0; i < sections->len; i++) {
		section_depth(sections->pdata[i], "fs/open.c", &(tree_facts){ is_folder, NULL });
		section_has_keyword(sections->pdata[i], "int bpf_open(void);\n");
	}
	return 0;
}
