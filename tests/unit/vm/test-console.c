#include <string.h>

#include "sandbox/vm/machine/console.h"

static void print(kf_console *console, const char *text)
{
	kf_console_add(console, text, strlen(text));
}

static void flood(kf_console *console)
{
	for (int i = 0; i < 40000; i++)
		print(console, "eth0: much ado about nothing, again and again\r\n");
}

static void test_a_match_survives_floods(void)
{
	g_autoptr(json_t) patterns = json_pack("[ss]", "WARNING:", "^BUG: .* in \\w+$");
	g_autoptr(kf_console) console = kf_console_new(patterns, NULL);

	print(console, "first\r\n");
	flood(console);
	g_assert_null(kf_console_match(console));
	print(console, "just before\r\nBUG: KAS");
	print(console, "AN in foo\r\njust after\r\nWARNING: later\r\n");
	flood(console);

	g_autoptr(json_t) text = kf_console_finish(console);
	g_assert_cmpstr(kf_console_match(console), ==, "BUG: KASAN in foo");
	g_assert_true(g_str_has_prefix(json_string_value(text), "first\n"));
	g_assert_nonnull(
		strstr(json_string_value(text), "just before\nBUG: KASAN in foo\njust after\n"));
	g_assert_true(g_str_has_suffix(json_string_value(text), "bytes left out ...]\n"));
	g_assert_cmpuint(json_string_length(text), <, (1 << 20) + 16384);
}

static void test_the_end_is_kept_without_a_match(void)
{
	g_autoptr(kf_console) console = kf_console_new(NULL, NULL);

	flood(console);
	kf_console_add(console, "last\0 \xff words", 13);

	g_autoptr(json_t) text = kf_console_finish(console);
	g_assert_true(g_str_has_suffix(json_string_value(text), "last \xef\xbf\xbd words"));
	g_assert_cmpuint(json_string_length(text), <, KF_CONSOLE_HEAD + KF_CONSOLE_BEFORE + 8192);
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/console/match", test_a_match_survives_floods);
	g_test_add_func("/console/end", test_the_end_is_kept_without_a_match);
	return g_test_run();
}
