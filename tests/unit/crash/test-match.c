#include <string.h>

#include "lib/crash/match.h"
#include "lib/crash/witness.h"

#define HEAP "0xffff888012345678"
#define GLOBAL "0xffffffff86543210"
#define SIDE(HOW, ADDRESS, SIZE, FUNCTION, LINE)                                 \
	HOW " to " ADDRESS " of " SIZE " bytes by task 71 on cpu 0:\n " FUNCTION \
	    "+0x1/0x9 a/b.c:" LINE "\n vfs_ioctl+0x1/0x9 fs/ioctl.c:51\n\n"
#define RACE(ADDRESS, SIZE, READER, READ_LINE, WRITER, WRITE_LINE) \
	"BUG: KCSAN: data-race in " READER " / " WRITER            \
	"\n\n" SIDE("write", ADDRESS, SIZE, WRITER, WRITE_LINE)    \
		SIDE("read", ADDRESS, SIZE, READER,                \
		     READ_LINE) "Reported by Kernel Concurrency Sanitizer on:\n"

static const char *compare(const char *one, const char *other)
{
	g_autoptr(kf_crash) a = kf_crash_parse(one, strlen(one));
	g_autoptr(kf_crash) b = kf_crash_parse(other, strlen(other));

	g_assert_cmpint(kf_crash_compare(a, b, NULL), ==, kf_crash_compare(b, a, NULL));
	return kf_match_name(kf_crash_compare(a, b, NULL));
}

static void test_races_on_the_heap(void)
{
	static const char report[] = RACE(HEAP, "4", "demo_get", "10", "demo_set", "20");
	static const char *const cases[][2] = {
		{ RACE("0xffff888000000040", "4", "demo_get", "10", "demo_set", "20"), "exact" },
		{ RACE(HEAP, "4", "demo_poll", "30", "demo_set", "20"), "same-bug" },
		{ RACE(HEAP, "4", "demo_poll", "30", "demo_set", "21"), "unrelated" },
		{ RACE(HEAP, "8", "demo_poll", "30", "demo_set", "20"), "unrelated" },
		{ RACE(HEAP, "4", "demo_poll", "30", "demo_wake", "40"), "unrelated" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
		g_assert_cmpstr(compare(report, cases[i][0]), ==, cases[i][1]);
}

static void test_races_on_a_global(void)
{
	static const char report[] = RACE(GLOBAL, "4", "demo_get", "10", "demo_set", "20");
	static const char same[] = RACE(GLOBAL, "4", "demo_poll", "30", "demo_wake", "40");
	static const char next[] =
		RACE("0xffffffff86543214", "4", "demo_poll", "30", "demo_wake", "40");

	g_assert_cmpstr(compare(report, same), ==, "same-bug");
	g_assert_cmpstr(compare(report, next), ==, "unrelated");
}

static void test_crashes_that_were_asked_for(void)
{
	static const char *const asked[][2] = {
		{ "[    3.000000] sysrq: Trigger a crash\n", "sysrq" },
		{ "[    3.000000]  sysrq_handle_crash+0x16/0x20\n", "sysrq" },
		{ "[    3.000000] lkdtm: Performing direct entry BUG\n", "LKDTM" },
		{ "[    3.000000] demo: loading out-of-tree module taints kernel.\n", "its own" },
		{ "[    3.000000] CPU: 0 PID: 7 Comm: a Tainted: G           O       6.1.0 #1\n",
		  "its own" },
		{ "[    3.000000]  write_mem+0x9/0x90\n", "kernel's memory" },
	};
	static const char *const befallen[] = {
		"[    3.000000] sysrq: Show Blocked State\n",
		"[    3.000000] lkdtm: No crash points registered, enable through debugfs\n",
		"[    3.000000] CPU: 0 PID: 7 Comm: a Tainted: G    B   W          6.1.0 #1\n",
	};

	for (size_t i = 0; i < G_N_ELEMENTS(asked); i++)
		g_assert_nonnull(strstr(kf_witness_request(asked[i][0]), asked[i][1]));
	for (size_t i = 0; i < G_N_ELEMENTS(befallen); i++)
		g_assert_null(kf_witness_request(befallen[i]));
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/match/races-on-the-heap", test_races_on_the_heap);
	g_test_add_func("/match/races-on-a-global", test_races_on_a_global);
	g_test_add_func("/match/crashes-that-were-asked-for", test_crashes_that_were_asked_for);
	return g_test_run();
}
