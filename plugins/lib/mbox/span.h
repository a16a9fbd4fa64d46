/* Pieces of a text that is held elsewhere. A patch may hold any byte, so no NUL ends them. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <string.h>

typedef struct {
	const char *at;
	size_t size;
} kf_span;

static inline kf_span kf_span_of(GBytes *bytes)
{
	size_t size;
	const char *at = g_bytes_get_data(bytes, &size);

	return (kf_span){ at ? at : "", size };
}

/* From the start of FIRST up to the start of REST. */
static inline kf_span kf_span_between(kf_span first, kf_span rest)
{
	return (kf_span){ first.at, rest.at - first.at };
}

static inline kf_span kf_span_from(kf_span text, size_t offset)
{
	return (kf_span){ text.at + offset, text.size - offset };
}

static inline bool kf_span_equal(kf_span a, kf_span b)
{
	return a.size == b.size && (!a.size || memcmp(a.at, b.at, a.size) == 0);
}

static inline bool kf_span_is(kf_span text, const char *word)
{
	return kf_span_equal(text, (kf_span){ word, strlen(word) });
}

static inline bool kf_span_starts(kf_span text, const char *prefix)
{
	return text.size >= strlen(prefix) && memcmp(text.at, prefix, strlen(prefix)) == 0;
}

static inline bool kf_span_ends(kf_span text, const char *suffix)
{
	return text.size >= strlen(suffix) &&
	       kf_span_is(kf_span_from(text, text.size - strlen(suffix)), suffix);
}

static inline bool kf_span_has(kf_span text, const char *word)
{
	return memmem(text.at, text.size, word, strlen(word));
}

/* These two take the word off, if it is there. */
static inline bool kf_span_skip(kf_span *text, const char *prefix)
{
	if (!kf_span_starts(*text, prefix))
		return false;
	*text = kf_span_from(*text, strlen(prefix));
	return true;
}

static inline bool kf_span_drop(kf_span *text, const char *suffix)
{
	if (!kf_span_ends(*text, suffix))
		return false;
	text->size -= strlen(suffix);
	return true;
}

/* Takes the first line off TEXT, and returns it with its newline. */
static inline kf_span kf_span_take_raw(kf_span *text)
{
	const char *end = memchr(text->at, '\n', text->size);
	kf_span line = { text->at, end ? (size_t)(end + 1 - text->at) : text->size };

	*text = kf_span_from(*text, line.size);
	return line;
}

/* The same without its LF or CRLF. */
static inline kf_span kf_span_take(kf_span *text)
{
	kf_span line = kf_span_take_raw(text);

	kf_span_drop(&line, "\n");
	while (kf_span_drop(&line, "\r"))
		;
	return line;
}

static inline kf_span kf_span_peek(kf_span text)
{
	return kf_span_take(&text);
}

static inline kf_span kf_span_trim(kf_span text)
{
	while (text.size && g_ascii_isspace(text.at[0]))
		text = kf_span_from(text, 1);
	while (text.size && g_ascii_isspace(text.at[text.size - 1]))
		text.size--;
	return text;
}

/* Takes a decimal number of up to nine digits off the front. */
static inline bool kf_span_number(kf_span *text, unsigned *number)
{
	size_t digits = 0;

	for (*number = 0; digits < text->size && g_ascii_isdigit(text->at[digits]); digits++)
		*number = *number * 10 + (text->at[digits] - '0');
	/* A pattern's group that did not match is at NULL, to which not even 0 may be added. */
	if (!digits)
		return false;
	*text = kf_span_from(*text, digits);
	return digits <= 9;
}

/* Takes the hexadecimal digits off the front, and returns them. */
static inline kf_span kf_span_hex(kf_span *text)
{
	kf_span start = *text;

	while (text->size && g_ascii_isxdigit(text->at[0]))
		*text = kf_span_from(*text, 1);
	return kf_span_between(start, *text);
}

static inline char *kf_span_dup(kf_span text)
{
	return g_strndup(text.at, text.size);
}

static inline void kf_span_append(GString *string, kf_span text)
{
	g_string_append_len(string, text.at, text.size);
}
