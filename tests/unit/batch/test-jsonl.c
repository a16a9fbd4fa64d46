#include "batch/jsonl.h"

#define PICK(RANDOM, CHOICES) (CHOICES)[g_rand_int_range(RANDOM, 0, G_N_ELEMENTS(CHOICES))]

static json_t *random_inputs(GRand *random)
{
	static const char *const texts[] = { "", "a\r\nb", "# no comment", "\xe2\x80\xa8", "{" };

	return json_pack("{s:s, s:i}", "Text", PICK(random, texts), "Count",
			 g_rand_int_range(random, -5, 5));
}

/* Appends a line as some editor or script might, and returns what it should be read as. */
static json_t *write_line(GRand *random, GString *file, const char *newline, size_t *number)
{
	static const char *const fillers[] = { "", " \t", "# note", "  // note" };
	static const char *const leads[] = { "", "  ", "\xef\xbb\xbf" };
	static const char *const patches[] = { "Patch", "patch", "PATCH" };
	json_t *inputs = random_inputs(random);
	g_autoptr(json_t) line = json_copy(inputs);

	for (; g_rand_boolean(random); ++*number)
		g_string_append_printf(file, "%s%s", PICK(random, fillers), newline);
	json_object_set_new(line, PICK(random, patches), json_string("a b.patch"));

	g_autofree char *text = kf_json_dump(line);
	g_string_append_printf(file, "%s%s%s", PICK(random, leads), text, newline);
	return json_pack("[I, {s:o, s:s}]", (json_int_t)++ * number, "inputs", inputs, "patch",
			 "a b.patch");
}

static void check_one_file(GRand *random)
{
	static const char *const newlines[] = { "\n", "\r\n", "\r" };
	const char *newline = PICK(random, newlines);
	g_autoptr(GString) file = g_string_new(NULL);
	g_autoptr(json_t) expected = json_array();
	size_t number = 0;

	for (int count = g_rand_int_range(random, 1, 8); count > 0; count--)
		json_array_append_new(expected, write_line(random, file, newline, &number));

	g_autoptr(GBytes) bytes = g_bytes_new(file->str, file->len - g_rand_boolean(random));
	g_autoptr(GArray) lines = kf_jsonl_split(bytes, NULL);

	g_assert_cmpuint(lines->len, ==, json_array_size(expected));
	for (size_t i = 0; i < lines->len; i++) {
		const kf_jsonl_line *line = &g_array_index(lines, kf_jsonl_line, i);
		g_autoptr(json_t) found = json_pack("[I, o]", (json_int_t)line->number,
						    kf_jsonl_parse(line, NULL, NULL));

		g_assert_true(json_equal(found, json_array_get(expected, i)));
	}
}

static void test_any_way_of_saving_reads_the_same(void)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(9);

	for (int i = 0; i < 2000; i++)
		check_one_file(random);
}

static void test_a_flow_keeps_its_own_input(void)
{
	static const char text[] = "{\"Patch\": 3, \"rev\": null}";
	g_autoptr(json_t) fields = json_pack("{s:{}}", "Patch");
	g_autoptr(json_t) expected = json_pack("{s:{s:i}}", "inputs", "Patch", 3);
	g_autoptr(json_t) parsed =
		kf_jsonl_parse(&(kf_jsonl_line){ 1, text, sizeof(text) - 1 }, fields, NULL);

	g_assert_true(json_equal(parsed, expected));
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/jsonl/any-way-of-saving", test_any_way_of_saving_reads_the_same);
	g_test_add_func("/jsonl/a-flow-keeps-its-own-input", test_a_flow_keeps_its_own_input);
	return g_test_run();
}
