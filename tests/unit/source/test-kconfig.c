#include <string.h>

#include "lib/kconfig/kconfig.h"

static char *join(GPtrArray *strings)
{
	g_autoptr(GPtrArray) owned = strings;

	g_ptr_array_add(owned, NULL);
	return g_strjoinv("|", (char **)owned->pdata);
}

static void test_statements(void)
{
	static const char *const cases[][2] = {
		{ "config A # why\r\n\tbool \"#1\"\r\n", "config A|bool \"#1\"" },
		{ "depends on A || \\\n\tB\n# c \\\nselect C", "depends on A ||  B|select C" },
		{ "\thelp\n\t  a\n\n          b\n\t    c\n\tdefault y", "default y" },
		{ "\thelp\nconfig B", "config B" },
		{ "def_bool $(success,echo #1)", "def_bool $(success,echo #1)" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		g_autofree char *found =
			join(kf_kconfig_statements(cases[i][0], strlen(cases[i][0])));

		g_assert_cmpstr(found, ==, cases[i][1]);
	}
}

static void test_symbols(void)
{
	static const char text[] =
		"config A\n\thelp\n\t  config X\n  menuconfig\t 9P\nconfigure Y\n";
	g_autofree char *found = join(kf_kconfig_symbols(text, strlen(text)));

	g_assert_cmpstr(found, ==, "A|9P");
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/kconfig/statements", test_statements);
	g_test_add_func("/kconfig/symbols", test_symbols);
	return g_test_run();
}
