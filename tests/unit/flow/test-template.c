/* Seeded properties of expressions and templates. */
#include <string.h>

#include "flow/template.h"

#define ROUNDS 3000

static const char types_text[] =
	"{\"Yes\": {\"type\": \"boolean\"}, \"Unset\": {\"type\": \"boolean\"},"
	" \"Two\": {\"type\": \"integer\"}, \"Text\": {\"type\": \"string\"}}";
static const char values_text[] = "{\"Yes\": true, \"Two\": 2, \"Text\": \"{{Two}}\"}";

/* Returns NULL if the template has a mistake. */
static char *render(const char *text)
{
	g_autoptr(json_t) types = kf_json_parse(types_text, -1, NULL);
	g_autoptr(json_t) values = kf_json_parse(values_text, -1, NULL);
	g_autoptr(kf_arena) arena = kf_arena_new();
	g_autoptr(kf_mistakes) mistakes = kf_mistakes_new();
	kf_node node = { .text = (char *)text,
			 .spelling = (char *)text,
			 .place = { "test", 1, 1 } };
	kf_scanner scanner = kf_scanner_for(&node, types, arena, mistakes);
	kf_template *template = kf_template_read(&scanner);

	return kf_mistakes_check(mistakes, NULL) ? kf_template_render(template, values) : NULL;
}

enum level {
	ANY,
	CONJUNCTION,
	NEGATION
};

/* Writes a condition with as few brackets as its meaning allows, and returns its truth. */
static bool write_condition(GRand *random, GString *text, enum level level, int depth)
{
	static const struct {
		const char *text;
		bool holds;
	} atoms[] = {
		{ "Yes", true },         { "Unset", false },   { "Two", true },
		{ "0", false },          { "Two < 2", false }, { "Two <= 2.0", true },
		{ "Text != 'x'", true }, { "''", false },
	};
	int choice = depth ? g_rand_int_range(random, 0, 4) : 3;

	if (choice == 3) {
		choice = g_rand_int_range(random, 0, G_N_ELEMENTS(atoms));
		g_string_append(text, atoms[choice].text);
		return atoms[choice].holds;
	}
	if (choice == NEGATION) {
		g_string_append(text, "not ");
		return !write_condition(random, text, NEGATION, depth - 1);
	}

	g_string_append(text, choice < (int)level ? "(" : "");
	bool left = write_condition(random, text, choice, depth - 1);
	g_string_append(text, choice == ANY ? " or " : " and ");
	bool right = write_condition(random, text, choice, depth - 1);
	g_string_append(text, choice < (int)level ? ")" : "");
	return choice == ANY ? left || right : left && right;
}

static void test_conditions_mean_what_they_do_in_c(void)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);

	for (int round = 0; round < ROUNDS; round++) {
		g_autoptr(GString) text = g_string_new("{{#if ");
		bool holds = write_condition(random, text, ANY, 4);

		g_string_append(text, "}}yes{{else}}no{{/if}}");
		g_autofree char *rendered = render(text->str);
		g_assert_cmpstr(rendered, ==, holds ? "yes" : "no");
	}
}

static void test_any_text_renders_or_has_a_mistake(void)
{
	static const char *const pieces[] = {
		"{{", "}}", "{{Text}}", "{{#if Yes}}", "{{else}}", "{{/if}}", "#",    "/", "\n",
		" ",  "é",  "'",        "(",           ".",        "not",     "each", "{", "1"
	};
	g_autoptr(GRand) random = g_rand_new_with_seed(2);

	for (int round = 0; round < ROUNDS; round++) {
		g_autoptr(GString) text = g_string_new(NULL);

		for (int left = g_rand_int_range(random, 0, 8); left > 0; left--)
			g_string_append(text,
					pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);

		g_autofree char *rendered = render(text->str);
		if (!strstr(text->str, "{{"))
			g_assert_cmpstr(rendered, ==, text->str);
		else if (rendered)
			g_assert_true(g_utf8_validate(rendered, -1, NULL));
	}
}

static void test_nesting_is_bounded(void)
{
	g_autofree char *brackets = g_strnfill(100000, '(');
	g_autofree char *text = g_strconcat("{{", brackets, NULL);

	g_assert_null(render(text));
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/template/conditions", test_conditions_mean_what_they_do_in_c);
	g_test_add_func("/template/any-text", test_any_text_renders_or_has_a_mistake);
	g_test_add_func("/template/nesting", test_nesting_is_bounded);
	return g_test_run();
}
