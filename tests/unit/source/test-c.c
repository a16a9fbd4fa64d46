#include <string.h>

#include "lib/c/functions.h"

static bool same_code(const char *a, const char *b)
{
	g_autoptr(kf_tokens) first = kf_tokens_new(a, strlen(a));
	g_autoptr(kf_tokens) second = kf_tokens_new(b, strlen(b));

	return kf_tokens_same_code(first, second);
}

static void test_comments(void)
{
	static const char *const pairs[][2] = {
		{ "a; /* x */\nb;", "a; // y\n\n\tb;" },
		{ "f(/*size=*/1, 2 /* two */);", "f(1, 2);" },
		{ "/* a\n * b */\nint x;\n", "\xef\xbb\xbfint x;\r\n" },
		{ "#define A 1 /* x */ \\\n + 2", "#define A 1 /* x\n y */ \\\n + 2" },
		{ "c = '\"'; /* x */", "c = '\"'; /* y */" },
		{ "s = \"\\\\\"; // x", "s = \"\\\\\"; // y" },
		{ "// x \\\n a;", "// x \\\n b;" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++)
		if (!same_code(pairs[i][0], pairs[i][1]))
			g_test_fail_printf("differs: %s", pairs[i][0]);
}

static void test_traps(void)
{
	static const char *const pairs[][2] = {
		{ "s = \"/* x */\";", "s = \"/* y */\";" },
		{ "s = \"\\\" // x\";", "s = \"\\\" // y\";" },
		{ "asm(\"nop \\\n /* x */\");", "asm(\"nop \\\n /* y */\");" },
		{ "// x\na;", "// x \\\na;" },
		{ "// x\na;", "// x \\ \r\na;" },
		{ "// x\ra;", "// x\rb;" },
		{ "/* x */\na;\n/* y */", "/* x\na;\n/* y */" },
		{ "/* x *\\\n/ a; /* */", "/* x *\\\n/ b; /* */" },
		{ "a;", "a; /* never closed" },
		{ "\t*p = 1;", "\t*p = 2;" },
		{ "a++ + b", "a+/**/+ + b" },
		{ "#define F(x) x", "#define F/**/(x) x" },
		{ "#define A 1\nb", "#define A 1 /*\n*/ b" },
		{ "#define A \\\n b", "#define A \\\n // x\n b" },
		{ "#include <a//b.h>", "#include <a//c.h>" },
		{ "nop\nret", "nop ret" },
		{ "# don't /* x\nnop\n# */", "# don't /* x\nret\n# */" },
		{ "R\"(\" /* x */ \")\"", "R\"(\" /* y */ \")\"" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++)
		if (same_code(pairs[i][0], pairs[i][1]))
			g_test_fail_printf("same: %s", pairs[i][1]);
}

static char *describe_functions(const char *text)
{
	g_autoptr(kf_tokens) tokens = kf_tokens_new(text, strlen(text));
	g_autoptr(GPtrArray) functions = kf_c_functions(tokens);
	GString *found = g_string_new(NULL);

	for (unsigned i = 0; i < functions->len; i++) {
		const kf_function *function = functions->pdata[i];

		g_string_append_printf(found, "%s%s:%u-%u", i ? " " : "", function->name,
				       function->first->line, function->last->line);
	}
	return g_string_free(found, FALSE);
}

static void test_functions(void)
{
	static const char *const cases[][2] = {
		{ "int p(void);\nstatic struct s *\nf(int (*g)(int))\n{\n{ }\n}", "f:2-6" },
		{ "static __printf(1, 2) void f(int a) __acquires(l) __new_one(x) { }", "f:1-1" },
		{ "DEFINE_THING(a)\nstatic int f(void) { }", "f:2-2" },
		{ "DEFINE_THING(a)\nstruct s { int a; };\nint t[] = { F(1) };", "" },
		{ "struct __aligned(8) s { int a; };\nenum { A = B(1) };", "" },
		{ "static void\nPRINTF(1, 2) f(int a) { }", "f:1-2" },
		{ "static void (*f(int a))(void) { }", "f:1-1" },
		{ "int BPF_PROG(f, int a) { }\nint G(void) { }", "f:1-1 G:2-2" },
		{ "static int *FNAME(walk)(int a) { }", "" },
		{ "COMPAT_SYSCALL_DEFINE0(a) { }\nBPF_CALL_1(b, int, x) { }",
		  "__do_compat_sys_a:1-1 b:2-2" },
		{ "#if A\nint f(void) { }\n#else\nint f(void) { }\n#endif", "f:2-2 f:4-4" },
		{ "int f(void) {\n#if A\nif (a) {\n#else\nif (b) {\n#endif\n}\n}\nint g(void) { }",
		  "f:1-8 g:9-9" },
		{ "#define M(a) \\\n int a(void) {\nint f(void) { c = '}'; /* } */\n}", "f:3-4" },
		{ "extern \"C\" {\nint f(void) { }\n}", "f:2-2" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		g_autofree char *found = describe_functions(cases[i][0]);

		g_assert_cmpstr(found, ==, cases[i][1]);
	}
}

/* Comments between any tokens change nothing, and commenting any token out changes the code. */
static void test_random_comments(void)
{
	static const char *const words[] = { "a", "(", ")",    "{",      "}",
					     "/", "*", "'\"'", "\"/*\"", "#" };
	static const char *const gaps[] = { " ", " /* \" */ ", " /*/\n*/ ", " \\\n ",
					    " /* // */ " };
	g_autoptr(GRand) random = g_rand_new_with_seed(1);

	for (int round = 0; round < 500; round++) {
		g_autoptr(GString) plain = g_string_new(NULL);
		g_autoptr(GString) commented = g_string_new(NULL);
		g_autoptr(GString) shorter = g_string_new(NULL);

		for (int i = 0; i < 20; i++) {
			const char *word = words[g_rand_int(random) % G_N_ELEMENTS(words)];

			g_string_append_printf(plain, "%s ", word);
			g_string_append_printf(commented, "%s%s", word,
					       gaps[g_rand_int(random) % G_N_ELEMENTS(gaps)]);
			g_string_append_printf(shorter, i == round % 20 ? "/* %s */ " : "%s ",
					       word);
		}
		g_assert_true(same_code(plain->str, commented->str));
		g_assert_false(same_code(plain->str, shorter->str));
	}
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/c/comments", test_comments);
	g_test_add_func("/c/traps", test_traps);
	g_test_add_func("/c/functions", test_functions);
	g_test_add_func("/c/random-comments", test_random_comments);
	return g_test_run();
}
