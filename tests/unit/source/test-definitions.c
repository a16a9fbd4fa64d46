#include <string.h>

#include "lib/c/uses.h"

/* Each as "KIND NAME", with "?" after what is only declared. */
static char *describe_definitions(const char *text)
{
	g_autoptr(kf_tokens) tokens = kf_tokens_new(text, strlen(text));
	g_autoptr(GPtrArray) definitions = kf_c_definitions(tokens);
	GString *found = g_string_new(NULL);

	for (unsigned i = 0; i < definitions->len; i++) {
		const kf_definition *each = definitions->pdata[i];

		g_string_append_printf(
			found, "%s%.5s %s%s%s%s", i ? ", " : "", kf_c_kind_name(each->kind),
			each->parent ? each->parent->name : "", each->parent ? "::" : "",
			each->name, each->is_declaration ? "?" : "");
	}
	return g_string_free(found, FALSE);
}

static const char *const samples[][2] = {
	{ "static int a __read_mostly = 1, *b, c[N(1, 2)] = { 1, 2 };",
	  "globa a, globa b, globa c" },
	{ "int __new_attribute d NEW_ATTRIBUTE; u8 __pad __aligned(8);", "globa d, globa __pad" },
	{ "extern struct s e; struct s; int __init f(int (*g)(void)) __acquires(l);",
	  "globa e?, funct f?" },
	{ "void (*h)(int x); typedef int (*i_t)(void), j_t(void);",
	  "globa h, typed i_t, typed j_t" },
	{ "struct k { int l:1, :2; union { char m[2]; struct n *o; }; void (*p)(int q); } __packed;",
	  "struc k, field k::l, field k::m, field k::o, field k::p" },
	{ "typedef struct { int counter; } atomic_t;", "typed atomic_t, field atomic_t::counter" },
	{ "struct r { DECLARE_BITMAP(s, 8); struct_group(t, int u, v;); };",
	  "struc r, field r::s, field r::u, field r::v" },
	{ "enum w { X = F(1, 2),\n#ifdef A\nY,\n#endif\n};", "enum w, enume w::X, enume w::Y" },
	{ "static enum w table[] = { X, Y };", "globa table" },
	{ "static DEFINE_MUTEX(lock); DEFINE_PER_CPU(struct s *, cpu); EXPORT_SYMBOL(cpu);",
	  "globa lock, globa cpu" },
	{ "static DEVICE_ATTR_RO(size); DEFINE_EVENT(class, hit, TP_PROTO(int a));",
	  "globa dev_attr_size, funct trace_hit" },
	{ "module_init(start)\nint after;", "globa after" },
	{ "#define M(a) \\\n int a;\nSYSCALL_DEFINE0(sync) { int local; }",
	  "macro M, funct __do_sys_sync" },
	{ "#if A\nstruct s one = {\n#else\nstruct s two = {\n#endif\n1 };\nint next;",
	  "globa one, globa next" },
	{ "static int FNAME(walk)(void)\n{\n}\nint last;", "globa last" },
};

static void test_definitions(void)
{
	for (size_t i = 0; i < G_N_ELEMENTS(samples); i++) {
		g_autofree char *found = describe_definitions(samples[i][0]);

		g_assert_cmpstr(found, ==, samples[i][1]);
	}
}

/* What a piece of code defines does not depend on what stands before it. */
static void test_random_order(void)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);

	for (int round = 0; round < 300; round++) {
		g_autoptr(GString) text = g_string_new(NULL);
		g_autoptr(GString) expected = g_string_new(NULL);

		for (int i = 0; i < 6; i++) {
			size_t pick = g_rand_int(random) % G_N_ELEMENTS(samples);

			g_string_append_printf(text, "%s%s", samples[pick][0],
					       i % 2 ? "\r\n" : "\n");
			g_string_append_printf(expected, "%s%s", i ? ", " : "", samples[pick][1]);
		}

		g_autofree char *found = describe_definitions(text->str);
		g_assert_cmpstr(found, ==, expected->str);
	}
}

static char *describe_uses(const char *text)
{
	static const char *const spaces[] = { "", "tag ", "member " };
	static const char *const kinds[] = { "mention", "call", "write", "address" };
	g_autoptr(kf_tokens) tokens = kf_tokens_new(text, strlen(text));
	g_autoptr(GPtrArray) definitions = kf_c_definitions(tokens);
	g_autoptr(GArray) uses = kf_c_uses(tokens, definitions, "x");
	GString *found = g_string_new(NULL);

	for (unsigned i = 0; i < uses->len; i++) {
		const kf_use *use = &g_array_index(uses, kf_use, i);

		g_string_append_printf(found, "%s%s: %s%s", i ? ", " : "",
				       use->within ? use->within->name : "-", spaces[use->space],
				       kinds[use->kind]);
		if (use->root_tag)
			g_string_append_printf(found, " of %.*s", use->root_tag->length,
					       use->root_tag->text);
	}
	return g_string_free(found, FALSE);
}

static void test_uses(void)
{
	static const char *const cases[][2] = {
		{ "int x(void); int x(void) { return x(); } /* x */ char *s = \"x\";", "x: call" },
		{ "struct o ops __ro_after_init = { .a = { 1 }, .x = x };",
		  "ops: member write of o, ops: mention" },
		{ "void f(void) { x = 1; x |= 2; ++x; g(&x, a & x, a && x, x == 1, a * x); }",
		  "f: write, f: write, f: write, f: address, f: mention, f: mention, f: mention, "
		  "f: mention" },
		{ "void f(struct a *x) { g(x); } void g(void) { u8 *x = 0; x++; } int h() { x; }",
		  "h: mention" },
		{ "void f(struct a *p) { p->x++; g(&p->x); p->q->x(); }",
		  "f: member write of a, f: member address of a, f: member call of a" },
		{ "void f(void) { goto x;\nx: ; }", "" },
		{ "struct x; struct x { struct x *next; };", "x: tag mention" },
		{ "#define M() x()\nEXPORT_SYMBOL(x);", "M: call, -: mention" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		g_autofree char *found = describe_uses(cases[i][0]);

		g_assert_cmpstr(found, ==, cases[i][1]);
	}
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/definitions/kinds", test_definitions);
	g_test_add_func("/definitions/random-order", test_random_order);
	g_test_add_func("/definitions/uses", test_uses);
	return g_test_run();
}
