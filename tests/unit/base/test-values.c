#include "base/duration.h"
#include "base/schema.h"
#include "base/text.h"

static json_t *parse(const char *with_single_quotes)
{
	g_autofree char *text = g_strdelimit(g_strdup(with_single_quotes), "'", '"');

	return kf_json_parse(text, -1, NULL);
}

static json_t *points_schema(void)
{
	return parse(
		"{'type': 'object', 'required': ['Points'], 'properties': {"
		" 'Mode': {'type': 'string', 'enum': ['a', 'b'], 'default': 'a'},"
		" 'Points': {'type': 'array', 'items': {'type': 'object', 'required': ['Line'],"
		"            'properties': {'Line': {'type': 'integer'}}}}}}");
}

static void test_conform_mends_what_is_harmless(void)
{
	static const char *const cases[][2] = {
		{ "{'Points': null, 'Mode': null}", "{'Mode': 'a', 'Points': []}" },
		{ "{'Points': [{'Line': 3.0}]}", "{'Mode': 'a', 'Points': [{'Line': 3}]}" },
	};
	g_autoptr(json_t) schema = points_schema();

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		g_autoptr(json_t) given = parse(cases[i][0]);
		g_autoptr(json_t) wanted = parse(cases[i][1]);
		g_autoptr(json_t) fitted = kf_schema_conform(schema, given, NULL);

		g_assert_true(json_equal(fitted, wanted));
	}
}

static void test_conform_names_every_fault(void)
{
	g_autoptr(json_t) schema = points_schema();
	g_autoptr(json_t) given = parse("{'Mode': 'c', 'Points': [{'Line': 1.5}, {'line': 1}]}");
	g_autoptr(GError) error = NULL;

	g_assert_null(kf_schema_conform(schema, given, &error));
	g_assert_cmpstr(error->message, ==,
			"Mode must be one of [\"a\",\"b\"], not \"c\"\n"
			"Points[0].Line must be of type int, not 1.5\n"
			"Points[1].line is not a known field; did you mean 'Line'?\n"
			"Points[1].Line is missing");
}

static void test_durations(void)
{
	static const char *const bad[] = { "", "s", "1x", "-1", "1h30", "nan", "inf", "1e400s" };
	double seconds;

	g_assert_true(kf_duration_parse("90", &seconds, NULL) && seconds == 90);
	g_assert_true(kf_duration_parse("1h 30min", &seconds, NULL) && seconds == 5400);
	g_assert_true(kf_duration_parse("250MS", &seconds, NULL) && seconds == 0.25);
	for (size_t i = 0; i < G_N_ELEMENTS(bad); i++)
		g_assert_false(kf_duration_parse(bad[i], &seconds, NULL));
}

static void test_any_bytes_become_printable(void)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);

	for (int round = 0; round < 2000; round++) {
		char bytes[40] = { 0 };
		size_t width = g_rand_int_range(random, 3, 60);

		for (size_t i = 0; i < sizeof(bytes) - 1; i++)
			bytes[i] = g_rand_int_range(random, 1, 256);

		g_autofree char *line = kf_text_excerpt(bytes, width);
		g_assert_true(g_utf8_validate(line, -1, NULL));
		g_assert_cmpint(g_utf8_strlen(line, -1), <=, width);
		for (const char *at = line; *at; at = g_utf8_next_char(at))
			g_assert_false(g_unichar_iscntrl(g_utf8_get_char(at)));
	}
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/schema/mends", test_conform_mends_what_is_harmless);
	g_test_add_func("/schema/faults", test_conform_names_every_fault);
	g_test_add_func("/duration/parse", test_durations);
	g_test_add_func("/text/printable", test_any_bytes_become_printable);
	return g_test_run();
}
