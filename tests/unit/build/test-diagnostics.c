#include <string.h>

#include "lib/build/diagnostics.h"

#define BEFORE "make: Entering directory '/src'\n  CC      fs/a.o\n  CC [M]  fs/b.o\n"
#define AFTER                                                              \
	"make[2]: *** [/src/scripts/Makefile.build:250: fs/a.o] Error 1\n" \
	"make[2]: *** Waiting for unfinished jobs....\n  AR      mm/built-in.a\n"

/* What each tool prints, less the "/src/". All of it matters. */
static const char *const failures[] = {
	("fs/a.c: In function 'f':\nfs/a.c:3:9: error: 'x' undeclared\n    3 |  return x;\n"
	 "      |         ^\nfs/a.c:3:9: note: each undeclared identifier is reported only once\n"),
	"fs/a.c:1:10: fatal error: 'b.h' file not found\n#include \"b.h\"\n         ^~~~~\n",
	"fs/a.c:3:2: error: use of undeclared identifier 'X'\n        X;\n        ^\n",
	"arch/x86/a.S: Assembler messages:\narch/x86/a.S:4: Error: no such instruction: `x'\n",
	"{standard input}: Assembler messages:\n{standard input}:9: Error: bad register\n",
	"ld: vmlinux.o: in function `f':\nfs/a.c:3: undefined reference to `g'\n",
	"ld: fs/b.o:fs/b.c:1: multiple definition of `n'; fs/a.o:fs/a.c:1: first defined here\n",
	"ld.lld: error: undefined symbol: g\n>>> referenced by a.c:3 (fs/a.c:3)\n",
	"ERROR: modpost: \"g\" [fs/b.ko] undefined!\n",
	"fs/Kconfig:12: syntax error\nfs/Kconfig:11: invalid statement\n",
	"fs/Makefile:7: *** missing separator.  Stop.\n",
	"make[3]: *** No rule to make target 'fs/c.o', needed by 'fs/built-in.a'.  Stop.\n",
	"/bin/sh: 1: pahole: not found\n",
};

static void test_each_kind_of_failure(void)
{
	for (size_t i = 0; i < G_N_ELEMENTS(failures); i++) {
		g_autofree char *log = g_strconcat(BEFORE, failures[i], AFTER, NULL);
		g_auto(kf_diagnostics) found = kf_diagnostics_read(log, false);

		g_assert_cmpstr(found.errors, ==, failures[i]);
		g_assert_cmpstr(found.warnings, ==, "");
	}
}

static void test_warnings_and_repeats(void)
{
	g_auto(kf_diagnostics) found = kf_diagnostics_read(
		"/src/fs/a.c:1:2: warning: #warning error: not one [-Wcpp]\n"
		"In file included from /src/fs/x.h:1,\n                 from /src/fs/a.c:2:\n"
		"/src/fs/src/y.h:1:1: error: unknown type name 't'\n"
		"cc1: some warnings being treated as errors\n"
		"In file included from /src/fs/b.c:2:\n"
		"/src/fs/src/y.h:1:1: error: unknown type name 't'\n    1 | t x;\n"
		"vmlinux.o: warning: objtool: f+0x1: unreachable instruction\n",
		true);

	g_assert_cmpstr(
		found.errors, ==,
		"In file included from fs/x.h:1,\nfs/src/y.h:1:1: error: unknown type name 't'\n");
	g_assert_cmpstr(found.warnings, ==,
			"fs/a.c:1:2: warning: #warning error: not one [-Wcpp]\n"
			"vmlinux.o: warning: objtool: f+0x1: unreachable instruction\n");
}

static void test_an_unknown_failure_gives_the_end(void)
{
	g_auto(kf_diagnostics) found = kf_diagnostics_read(BEFORE "it broke\n" AFTER, true);

	g_assert_cmpstr(found.errors, ==,
			"it broke\nmake[2]: *** [scripts/Makefile.build:250: fs/a.o] Error 1\n");
}

/* However many errors there are, and whatever lies between them, the first leads a short text. */
static void test_is_bounded(void)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	g_autoptr(GString) log = g_string_new(NULL);

	for (int i = 0; i < 500; i++) {
		g_string_append_printf(log, "a.c:%d:1: error: no\n", i);
		for (int count = g_rand_int_range(random, 0, 2000); count > 0; count--)
			g_string_append_c(log, g_rand_int_range(random, 1, 256));
		g_string_append_c(log, '\n');
	}

	g_auto(kf_diagnostics) found = kf_diagnostics_read(log->str, true);
	g_assert_true(g_str_has_prefix(found.errors, "a.c:0:1: error: no\n"));
	g_assert_true(g_str_has_suffix(found.errors, " more\n"));
	g_assert_true(g_utf8_validate(found.errors, -1, NULL));
	g_assert_cmpuint(strlen(found.errors), <, 16384);
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/diagnostics/each-kind-of-failure", test_each_kind_of_failure);
	g_test_add_func("/diagnostics/warnings-and-repeats", test_warnings_and_repeats);
	g_test_add_func("/diagnostics/unknown-failure", test_an_unknown_failure_gives_the_end);
	g_test_add_func("/diagnostics/is-bounded", test_is_bounded);
	return g_test_run();
}
