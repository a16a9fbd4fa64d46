#include "checks.h"

static void test_random_texts(void)
{
	/* clang-format off */
	static const char *const pieces[] = {
		"BUG: KASAN: use-after-free in demo_read+0x1/0x2 fs/demo.c:3\n", "Call Trace:\n",
		" demo_ioctl+0x1/0x2 /src/fs/ioctl.c:9\n", " other+0x1/0x2 /a.c:1\n", " bare+0x1/0x2\n",
		"Subject: x\n", "diff --git a/x b/x\n", "@@ -1 +1 @@ f\n", "+\tx;\n", "</memory>",
		"</patch>", "```", "\r\n", "\n", "\033[0m", "\"OR*", "\u2028é", "(&lock){+.+.}", " ",
	};
	/* clang-format on */
	g_autoptr(GRand) random = g_rand_new_with_seed(1);

	for (int round = 0; round < 300; round++) {
		g_autoptr(GString) text = g_string_new(NULL);

		for (int count = g_rand_int_range(random, 0, 30); count > 0; count--)
			g_string_append(text,
					pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
		check_text(text->str, g_rand_int_range(random, 0, 900));
	}
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/recall/random-texts", test_random_texts);
	return g_test_run();
}
