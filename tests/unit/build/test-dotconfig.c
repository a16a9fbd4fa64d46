#include "lib/build/dotconfig.h"

static char *format(const char *text)
{
	g_autofree char *fault = NULL;
	g_autoptr(kf_dotconfig) config = kf_dotconfig_parse(text, &fault);

	return config ? kf_dotconfig_format(config) : g_steal_pointer(&fault);
}

static void test_spellings(void)
{
	static const char clean[] = "CONFIG_A=y\n# CONFIG_B is not set\nCONFIG_Cx=\"a \\\" # b\"\n";
	static const char *const variants[] = {
		clean,
		"\ufeffCONFIG_A=y\r\n# CONFIG_B is not set\r\nCONFIG_Cx=\"a \\\" # b\"",
		"CONFIG_A=y\r#CONFIG_B is not set\rCONFIG_Cx=\"a \\\" # b\"\r",
		"Here it is:\n\n  config_a = Y # why\nCONFIG_B=n\nCONFIG_Cx=\"a \\\" # b\" \n\n",
		"CONFIG_B=y\nA=y\n# CONFIG_B is not set\n# CONFIG_D=y\nCONFIG_Cx=\"a \\\" # b\"\nCONFIG_E=\n",
	};

	for (size_t i = 0; i < G_N_ELEMENTS(variants); i++) {
		g_autofree char *text = format(variants[i]);

		g_assert_cmpstr(text, ==, clean);
	}
}

static void test_garbled_lines(void)
{
	static const char *const lines[] = { "CONFIG_A", "CONFIG_A=\"open", "CONFIG_A=y CONFIG_B=y",
					     "CONFIG_=y", "CONFIG_A=$(shell x)" };

	for (size_t i = 0; i < G_N_ELEMENTS(lines); i++) {
		g_autofree char *text = g_strconcat("CONFIG_OK=y\r\n\r\n", lines[i], NULL);
		g_autofree char *fault = format(text);

		g_assert_true(g_str_has_prefix(fault, "line 3 "));
		g_assert_true(g_str_has_suffix(fault, lines[i]));
	}
}

/* Whatever is set, and however often, the last setting of each name is the one that is kept. */
static void test_last_setting_wins(void)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	static const char *const values[] = { "y", "m", "n", "-1", "0x10", "\"\"" };

	for (int round = 0; round < 200; round++) {
		g_autoptr(GString) text = g_string_new(NULL);
		const char *last[] = { "n", "n", "n", "n" };

		for (int line = g_rand_int_range(random, 0, 12); line > 0; line--) {
			int name = g_rand_int_range(random, 0, G_N_ELEMENTS(last));

			last[name] = values[g_rand_int_range(random, 0, G_N_ELEMENTS(values))];
			g_string_append_printf(text, "CONFIG_%c=%s\n", 'A' + name, last[name]);
		}

		g_autofree char *formatted = format(text->str);
		g_autoptr(kf_dotconfig) config = kf_dotconfig_parse(formatted, NULL);
		for (size_t name = 0; name < G_N_ELEMENTS(last); name++)
			g_assert_cmpstr(kf_dotconfig_get(config, (char[]){ 'A' + name, 0 }), ==,
					last[name]);
	}
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/dotconfig/spellings", test_spellings);
	g_test_add_func("/dotconfig/garbled-lines", test_garbled_lines);
	g_test_add_func("/dotconfig/last-setting-wins", test_last_setting_wins);
	return g_test_run();
}
