/* Questions about plain text, which need not end in a NUL. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <string.h>

/* A last line counts even if it has no newline. */
static inline size_t kf_count_lines(const char *text, size_t size)
{
	size_t lines = 0;

	for (size_t i = 0; i < size; i++)
		lines += text[i] == '\n' || i + 1 == size;
	return lines;
}

static inline bool kf_is_name_character(char c)
{
	return g_ascii_isalnum(c) || c == '_';
}

/* Whether NAME, which is not empty, stands in TEXT other than as part of a longer one. */
static inline bool kf_has_name(const char *text, size_t size, const char *name)
{
	const char *end = text + size;
	size_t length = strlen(name);

	for (const char *at = text; (at = memmem(at, end - at, name, length)); at += length)
		if ((at == text || !kf_is_name_character(at[-1])) &&
		    (at + length == end || !kf_is_name_character(at[length])))
			return true;
	return false;
}
