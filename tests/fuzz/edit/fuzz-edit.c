/* The input is the current code, the new code and the file, with a NUL after the first two. */
#include <string.h>

#include "fuzz.h"
#include "lines.h"

static GArray *take_code(const char **at, const char *end)
{
	size_t length = strnlen(*at, end - *at);
	GArray *lines = lines_split(*at, length);

	*at += MIN(length + 1, (size_t)(end - *at));
	return lines;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const char *at = (const char *)data, *end = at + size;
	g_autoptr(GArray) current = take_code(&at, end);
	g_autoptr(GArray) replacement = take_code(&at, end);
	g_autoptr(GArray) file = lines_split(at, end - at);
	g_autoptr(GString) shown = g_string_new(NULL);

	lines_strip_numbers(current, size % 2);
	lines_show(shown, file, lines_nearest(file, current), 2);
	g_assert(g_utf8_validate(shown->str, shown->len, NULL));

	for (match_mode mode = MATCH_EXACTLY; mode <= MATCH_LOOSELY; mode++) {
		g_autoptr(GArray) places = lines_find(file, current, mode, 1);

		if (!places->len)
			continue;

		line_range place = g_array_index(places, line_range, 0);
		g_autoptr(GString) after = lines_replace(file, place, current, replacement);

		g_assert(memcmp(after->str, at, line_at(file, place.first)->text - at) == 0);
	}
	return 0;
}
