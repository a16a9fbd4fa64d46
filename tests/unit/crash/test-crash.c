#include <string.h>

#include "lib/crash/crash.h"
#include "lib/crash/kinds.h"
#include "lib/crash/line.h"

#define TRACE(FUNCTION) "Call Trace:\n memcpy+0x1/0x9\n " FUNCTION "+0x1/0x9\n vfs_read+0x1/0x9\n"
#define KASAN(FUNCTION)                                            \
	"BUG: KASAN: use-after-free in memcpy+0x1/0x9\n"           \
	"Read of size 8 at addr ffff8880 by task demo/71\n" TRACE( \
		FUNCTION) "Freed by task 70:\n kfree+0x1/0x9\n demo_close+0x1/0x9 a/b.c:1\n"
#define FAULT "general protection fault: 0000 [#1]\n"
#define WARNING "WARNING: CPU: 0 PID: 71 at a/b.c:1 demo_read+0x1/0x9\n"

static bool same_bug(const char *one, const char *other)
{
	g_autoptr(kf_crash) a = kf_crash_parse(one, strlen(one));
	g_autoptr(kf_crash) b = kf_crash_parse(other, strlen(other));

	g_assert_cmpint(kf_crash_same_bug(a, b), ==, kf_crash_same_bug(b, a));
	return kf_crash_same_bug(a, b);
}

static void test_same_bug(void)
{
	g_assert_true(same_bug(KASAN("demo_read"), KASAN("demo_read.cold")));
	g_assert_true(same_bug(KASAN("demo_read"), FAULT TRACE("demo_read")));
	g_assert_true(same_bug(WARNING TRACE("__x64_sys_demo"), WARNING TRACE("__arm64_sys_demo")));
	g_assert_false(same_bug(KASAN("demo_read"), KASAN("demo_write")));
	g_assert_false(same_bug(KASAN("demo_read"), WARNING TRACE("demo_read")));
	g_assert_false(same_bug(FAULT, FAULT));
}

/* A rule that does not compile aborts, and most are not compiled until a log needs them. */
static void test_every_rule_compiles(void)
{
	for (const kf_kind *kind = kf_kinds; kind->opening; kind++) {
		g_assert_false(kf_pattern_match(kind->opening, "", NULL));
		g_assert_false(kind->detail && kf_pattern_match(kind->detail, "", NULL));
		g_assert_false(kind->after && kf_pattern_match(kind->after, "", NULL));
	}
}

static void test_rust_names(void)
{
	static const char *const names[][2] = {
		{ "_RNvNtCs1a_4demo5queue4push", "demo::queue::push" },
		{ "_RNCNvC4demo3run0", "demo::run::{closure#0}" },
		{ "_RNvXC4demoNtB2_4ItemNtB2_4Show4show", "<demo::Item as demo::Show>::show" },
		{ "_RINvC4demo3getRShE", "demo::get::<&[u8]>" },
		{ "_RB_", NULL },
		{ "_RC99demo", NULL },
		{ "demo_read", NULL },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
		g_autofree char *name = kf_rust_demangle(names[i][0]);

		g_assert_cmpstr(name, ==, names[i][1]);
	}
}

/* Stamps, line endings and other tasks' lines, at random, change nothing. */
static void test_noise_changes_nothing(void)
{
	static const char *const noise[] = { "demo: link is up", WARNING,
					     "Call Trace:", " other+0x1/0x9" };
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	g_auto(GStrv) lines = g_strsplit(KASAN("demo_read"), "\n", -1);

	for (int round = 0; round < 200; round++) {
		g_autoptr(GString) log = g_string_new(NULL);
		const char *ending = g_rand_boolean(random) ? "\n" : "\r\n";

		for (char **line = lines; **line; line++) {
			g_string_append_printf(log, "[%5d.000001][   T71] %s%s",
					       g_rand_int_range(random, 0, 999999), *line, ending);
			while (g_rand_boolean(random))
				g_string_append_printf(log, "[    1.000001][    C1] %s%s",
						       noise[g_rand_int_range(random, 0, 4)],
						       ending);
		}

		g_autoptr(kf_crash) crash = kf_crash_parse(log->str, log->len);

		g_assert_cmpstr(crash->report, ==, KASAN("demo_read"));
		g_assert_null(crash->corruption);
	}
}

/* A report that is cut anywhere either has the right title or owns up. */
static void test_cut_short(void)
{
	static const char whole[] = KASAN("demo_read");

	for (size_t size = 0; size < sizeof(whole); size++) {
		g_autofree char *unterminated = g_memdup2(whole, size);
		g_autoptr(kf_crash) crash = kf_crash_parse(unterminated, size);

		if (crash && !crash->corruption)
			g_assert_cmpstr(crash->title, ==,
					"KASAN: use-after-free Read in demo_read");
	}
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/crash/same-bug", test_same_bug);
	g_test_add_func("/crash/every-rule-compiles", test_every_rule_compiles);
	g_test_add_func("/crash/rust-names", test_rust_names);
	g_test_add_func("/crash/noise-changes-nothing", test_noise_changes_nothing);
	g_test_add_func("/crash/cut-short", test_cut_short);
	return g_test_run();
}
