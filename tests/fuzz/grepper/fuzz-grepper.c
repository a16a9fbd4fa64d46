#include "excerpt.h"
#include "fuzz.h"

static char *read_attributes(const char *path, void *text)
{
	return strchr(path, '/') ? NULL : g_strdup(text);
}

/* The first line is the expression. The rest is both the file and the .gitattributes. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autoptr(GString) input = g_string_new_len((const char *)data, size);
	const char *end = input->str + input->len, *rest = kf_line_end(input->str, end);
	g_autofree char *expression = g_strndup(input->str, rest - input->str);
	g_autoptr(kf_matcher) matcher = kf_matcher_new(expression, NULL);

	if (!matcher || rest++ == end)
		return 0;

	g_autoptr(attributes) all = attributes_new(read_attributes, (void *)rest);
	kf_matcher_set_deadline(matcher, g_get_monotonic_time() + G_USEC_PER_SEC);

	excerpt *found = excerpt_new(matcher, all, "a/b.c", &(kflow_bytes){ rest, end - rest });
	if (found) {
		g_assert_true(found->too_costly || found->text->len);
		excerpt_free(found);
	}
	return 0;
}
