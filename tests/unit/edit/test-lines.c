#include <string.h>

#include "lines.h"

static GArray *split(const char *text)
{
	return lines_split(text, strlen(text));
}

/* It matches an empty line, so the replacement must not look for a line of text in its place. */
static void test_a_lone_byte_order_mark_is_blank(void)
{
	g_autoptr(GArray) file = split("a\n\n");
	g_autoptr(GArray) current = split("a\n\uFEFF\n");
	g_autoptr(GArray) replacement = split("b\n");
	g_autoptr(GArray) places = lines_find(file, current, MATCH_EXACTLY, 2);

	g_assert_true(line_is_blank(line_at(current, 1)));
	g_assert_cmpuint(places->len, ==, 1);

	g_autoptr(GString) after =
		lines_replace(file, g_array_index(places, line_range, 0), current, replacement);
	g_assert_cmpstr(after->str, ==, "b\n");
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/edit/lone-mark", test_a_lone_byte_order_mark_is_blank);
	return g_test_run();
}
