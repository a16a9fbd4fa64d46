#include <string.h>

#include "base/util.h"
#include "sandbox/vm/machine/modules.h"
#include "sandbox/vm/scratch.h"

/* The modules' names, in the order in which they would be loaded. */
static char *order_of(const json_t *paths, json_t *names)
{
	g_autoptr(GPtrArray) modules = kf_modules_in_order(paths, names, NULL);
	GString *order = g_string_new(NULL);

	kf_each(GBytes, module, modules)
		g_string_append_printf(order, "%s ", (const char *)g_bytes_get_data(module, NULL));
	json_decref(names);
	return g_string_free(order, FALSE);
}

static void test_dependencies_come_first(void)
{
	static const char *const modules[][2] = {
		{ "top", "mid-dle,built_in" },
		{ "mid_dle", "low" },
		{ "low", "" },
		{ "hen", "egg" },
		{ "egg", "hen" },
	};
	g_autoptr(kf_scratch) folder = kf_scratch_new(g_get_tmp_dir(), NULL);
	g_autoptr(json_t) paths = json_array();

	for (size_t i = 0; i < G_N_ELEMENTS(modules); i++) {
		g_autofree char *path = g_strdup_printf("%s/%s.ko", folder->path, modules[i][0]);
		g_autoptr(GString) content = g_string_new(NULL);

		g_string_printf(content, "%s%cdepends=%s", modules[i][0], 0, modules[i][1]);
		g_file_set_contents_full(path, content->str, content->len, 0, 0600, NULL);
		json_array_append_new(paths, json_string(path));
	}

	g_autofree char *all = order_of(paths, NULL);
	g_autofree char *some = order_of(paths, json_pack("[ss]", "mid-dle", "absent"));
	g_assert_cmpstr(all, ==, "low mid_dle top egg hen ");
	g_assert_cmpstr(some, ==, "low mid_dle ");
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/modules/order", test_dependencies_come_first);
	return g_test_run();
}
