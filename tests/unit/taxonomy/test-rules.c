#include "lib/taxonomy/rules.h"

#include <string.h>

static const char *const fields[] = { "a", "b", NULL };

static char *match(const char *text, const char *a, const char *b)
{
	g_autoptr(GError) error = NULL;
	g_autoptr(kf_rules) rules = kf_rules_parse(text, fields, &error);
	if (!rules)
		return g_strdup(error->message);

	g_auto(GStrv) names =
		kf_rules_names(rules, kf_rules_match(rules, (const char *[]){ a, b }));

	return g_strjoinv(" ", names);
}

static void expect(const char *text, const char *a, const char *b, const char *expected)
{
	g_autofree char *found = match(text, a, b);

	g_assert_cmpstr(found, ==, expected);
}

static void test_conditions(void)
{
	static const char text[] =
		"format: 1\n[x]\na: cat\n and b: dog\n unless b: wolf\na: ^fox$\n"
		"[y]\nb: dog\n[never]\n";

	expect(text, "a Cat", "dog", "x y");
	expect(text, "cat", "", "");
	expect(text, "cat", "dog, wolf", "y");
	expect(text, "cat\nfox", "wolf", "x");
}

static void test_spellings(void)
{
	expect("\ufeff# Mine\r\n\r\nFormat : 1 \r\n[ X ]\r\n\tA:cat\r\n  AND  B: dog", "cat", "dog",
	       "x");
}

static void test_mistakes(void)
{
	static const char *const cases[][2] = {
		{ "[x]\na: b", "line 1: the file must begin with 'format: 1'" },
		{ "format: 2", "line 1: this kflow reads format 1, not '2'" },
		{ "format: 1", "it has no [CLASS]" },
		{ "format: 1\na: b", "line 2: 'a' needs a [CLASS] above it" },
		{ "format: 1\n[", "line 2: a class is named as in [use-after-free]" },
		{ "format: 1\n[x]\n[X]", "line 3: [x] is there twice" },
		{ "format: 1\n[x]\nc: d", "line 3: 'c' is none of about, advice, a, b" },
		{ "format: 1\n[x]\nand a: d", "line 3: 'and a' needs a rule above it" },
		{ "format: 1\n[x]\na:", "line 3: 'a' has no pattern" },
		{ "format: 1\n[x]\n\na: (",
		  "line 4: missing closing parenthesis, at byte 1 of the pattern" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
		expect(cases[i][0], "", "", cases[i][1]);
}

/* Any file of well-formed lines means what a plain evaluation of it says. */
static void test_random_rules(void)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(7);

	for (int round = 0; round < 300; round++) {
		g_autoptr(GString) text = g_string_new("format: 1\n[x]\n");
		bool any = false;

		for (int rules = g_rand_int_range(random, 0, 4); rules; rules--) {
			bool all = true;

			for (int i = 0, count = g_rand_int_range(random, 1, 4); i < count; i++) {
				bool present = g_rand_boolean(random);
				bool unless = i && g_rand_boolean(random);

				g_string_append(text, unless ? "unless " : i ? "and " : "");
				g_string_append(text, present ? "a: yes\n" : "a: no\n");
				all &= present != unless;
			}
			any |= all;
		}
		expect(text->str, "yes", "", any ? "x" : "");
	}
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/rules/conditions", test_conditions);
	g_test_add_func("/rules/spellings", test_spellings);
	g_test_add_func("/rules/mistakes", test_mistakes);
	g_test_add_func("/rules/random", test_random_rules);
	return g_test_run();
}
