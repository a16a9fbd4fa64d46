#include "lib/web/web.h"

static void test_resolve(void)
{
	static const char *const cases[][3] = {
		{ "https://a/b/c", "d?e=1&amp;f=2", "https://a/b/d?e=1&f=2" },
		{ "https://a/b/c", "../../../d%20e", "https://a/d%20e" },
		{ "https://a/b/c", "//d", "https://d" },
		{ "https://a/b/c", "", NULL },
		{ "https://a/b/c", "//d;e", NULL },
		{ "https://a/b/c", "mailto:d@example.org", NULL },
		{ "no url", "https://a/b", NULL },
		{ "a:b", "..//c", NULL },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		g_autofree char *url = kf_url_resolve(cases[i][0], cases[i][1]);

		g_assert_cmpstr(url, ==, cases[i][2]);
	}
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/web/resolve", test_resolve);
	return g_test_run();
}
