#include "lib/mbox/parts.h"

#include "lib/mbox/mbox.h"

static void part_free(void *data)
{
	kf_mime_part *part = data;

	g_bytes_unref(part->content);
	g_free(part->charset);
	g_free(part);
}

GPtrArray *kf_mime_parts_new(void)
{
	return g_ptr_array_new_with_free_func(part_free);
}

void kf_mime_parts_add(GPtrArray *parts, GBytes *content, const char *charset)
{
	kf_mime_part *part = g_new(kf_mime_part, 1);

	*part = (kf_mime_part){ content, g_strdup(charset) };
	g_ptr_array_add(parts, part);
}

/* Whether the header is absent or, but for case, spaces and quotes, one of VALUES. */
static bool header_is(kf_span headers, const char *name, const char *const *values)
{
	g_autofree char *value = kf_headers_get(headers, name);
	char *end = value;

	if (!value)
		return true;
	for (const char *c = value; *c; c++)
		if (*c != ' ' && *c != '"')
			*end++ = g_ascii_tolower(*c);
	*end = '\0';
	return g_strv_contains(values, value);
}

bool kf_mime_is_plain(kf_span headers)
{
	static const char *const encodings[] = { "7bit", "8bit", NULL };
	static const char *const types[] = { "text/plain", "text/plain;charset=utf-8",
					     "text/plain;charset=us-ascii", NULL };

	return header_is(headers, "Content-Transfer-Encoding", encodings) &&
	       header_is(headers, "Content-Type", types);
}
