#include "workspace/patch/text.h"

#include "base/text.h"
#include "lib/mbox/mbox.h"

#define ESCAPE "\033["
#define PGP_START "-----BEGIN PGP SIGNED MESSAGE-----"

kf_span kf_skip_empty_lines(kf_span text)
{
	while (text.size && !kf_span_trim(kf_span_peek(text)).size)
		kf_span_take(&text);
	return text;
}

static bool skip_colour(kf_span *text)
{
	kf_span rest = *text;

	if (!kf_span_skip(&rest, ESCAPE))
		return false;
	while (rest.size && (g_ascii_isdigit(rest.at[0]) || rest.at[0] == ';'))
		rest = kf_span_from(rest, 1);
	if (!kf_span_skip(&rest, "m") && !kf_span_skip(&rest, "K"))
		return false;
	*text = rest;
	return true;
}

/* A file's own escape codes never begin a line of its diff. */
static bool is_coloured(kf_span text)
{
	while (text.size) {
		kf_span line = kf_span_take_raw(&text);

		if (!skip_colour(&line))
			continue;
		while (skip_colour(&line))
			;
		if (kf_span_starts(line, "@@ -") || kf_span_starts(line, "diff --"))
			return true;
	}
	return false;
}

static GBytes *remove_colours(kf_span text)
{
	GString *plain = g_string_sized_new(text.size);

	while (text.size) {
		if (skip_colour(&text))
			continue;
		g_string_append_c(plain, text.at[0]);
		text = kf_span_from(text, 1);
	}
	return g_string_free_to_bytes(plain);
}

/* OpenPGP's clear signing puts "- " before each line that begins with a dash. */
static GBytes *remove_signature(kf_span text)
{
	GString *plain = g_string_sized_new(text.size);

	while (kf_span_take(&text).size)
		;
	while (text.size && !kf_span_starts(text, "-----BEGIN PGP SIGNATURE")) {
		kf_span_skip(&text, "- ");
		kf_span_append(plain, kf_span_take_raw(&text));
	}
	return g_string_free_to_bytes(plain);
}

/* PowerShell's ">" writes UTF-16. */
static GBytes *from_utf16(kf_span text, GError **error)
{
	gsize size;
	char *converted = g_convert(text.at, text.size, "UTF-8", "UTF-16", NULL, &size, error);

	if (!converted)
		kf_fail_as(error, KF_ERROR_INPUT);
	return converted ? g_bytes_new_take(converted, size) : NULL;
}

static GBytes *without_mark(GBytes *saved, GError **error)
{
	kf_span text = kf_span_of(saved);
	size_t mark = kf_text_bom_length(text.at, text.size);

	if (kf_span_starts(text, "\xff\xfe") || kf_span_starts(text, "\xfe\xff"))
		return from_utf16(text, error);
	return g_bytes_new_from_bytes(saved, mark, text.size - mark);
}

GBytes *kf_patch_text_clean(GBytes *saved, GError **error)
{
	g_autoptr(GBytes) content = without_mark(saved, error);

	if (!content)
		return NULL;

	kf_span text = kf_span_of(content);
	if (is_coloured(text))
		return remove_colours(text);
	if (kf_span_starts(kf_skip_empty_lines(text), PGP_START))
		return remove_signature(kf_skip_empty_lines(text));
	return g_steal_pointer(&content);
}

static bool has_line(kf_span text, const char *pattern)
{
	g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);

	return g_regex_match_full(regex, text.at, text.size, 0, 0, NULL, NULL);
}

static const char *what_it_is(kf_span text)
{
	static const struct {
		const char *pattern, *advice;
	} kinds[] = {
		{ "\\A\\s*+\\z",
		  "it is empty; if a command made it, check that there was a change to show" },
		{ "\\A(\\xfd7zXZ|BZh[1-9]1AY|\\x28\\xb5\\x2f\\xfd|PK\\x03\\x04|.{257}ustar)",
		  "it is an archive, or packed with something other than gzip; unpack it first" },
		{ "^@@ -\\d",
		  "it has hunks, but no \"---\" and \"+++\" lines that name their file: its start is cut off or damaged" },
		{ "^[ \\t>|*]++@@ -\\d",
		  "its diff is only quoted or indented; use the patch as it was first posted, or git log without --graph" },
		{ "^\\d++(,\\d++)?[acd]\\d++(,\\d++)?\\r?\\n[<>]",
		  "this diff is not in unified format; make it with `diff -u`" },
		{ "^Merge: [0-9a-f]++ [0-9a-f]",
		  "it shows a merge, and no diff; use `git diff MERGE^ MERGE`, or --rev" },
		{ "^ \\d++ files? changed",
		  "it has a diffstat but no diff: it is cut off, or is a cover letter or a pull request" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
		if (has_line(text, kinds[i].pattern))
			return kinds[i].advice;
	return "it holds no diff; give the output of `git diff` or `git format-patch`, or a saved mail";
}

bool kf_patch_text_fail(kf_span text, GError **error)
{
	return kf_fail(error, KF_ERROR_INPUT, "%s", what_it_is(text));
}

kf_span kf_patch_text_message(kf_span preamble)
{
	kf_span start = kf_skip_empty_lines(preamble), rest = start;

	while (rest.size && !kf_span_is(kf_span_trim(kf_span_peek(rest)), "---") &&
	       !kf_span_starts(rest, "diff -") && !kf_span_starts(rest, "Index: ") &&
	       !kf_span_starts(rest, "Only in ") && !kf_diff_begins(rest))
		kf_span_take(&rest);
	return kf_span_between(start, rest);
}

/* Perforation with a pair of scissors, and perhaps a few words such as "cut here". */
static bool is_scissors(kf_span line)
{
	size_t dashes = 0;

	if (!kf_span_has(line, ">8") && !kf_span_has(line, "8<"))
		return false;
	for (size_t i = 0; i < line.size; i++)
		dashes += line.at[i] == '-';
	return dashes >= 4 && dashes * 3 > line.size && !kf_span_starts(line, "> ");
}

kf_span kf_patch_text_below_scissors(kf_span text)
{
	kf_span below = text;

	/* A line of the diff may look like scissors too. */
	while (text.size && !kf_diff_begins(text)) {
		if (kf_mbox_begins(kf_span_from(text, kf_span_starts(text, ">"))))
			below = text;
		if (is_scissors(kf_span_take(&text)))
			below = text;
	}
	return below;
}

char *kf_patch_text_base_commit(kf_span text)
{
	while (text.size) {
		kf_span line = kf_span_take(&text);

		if (!kf_span_skip(&line, "base-commit: "))
			continue;

		kf_span id = kf_span_hex(&line);
		if (id.size >= 7 && id.size <= 64)
			return kf_span_dup(id);
	}
	return NULL;
}

unsigned kf_patch_text_stat_count(kf_span preamble)
{
	unsigned lines = 0, count;

	while (preamble.size) {
		kf_span line = kf_span_take(&preamble);

		if (!kf_span_skip(&line, " ") || !kf_span_number(&line, &count) ||
		    (!kf_span_skip(&line, " file changed") &&
		     !kf_span_skip(&line, " files changed")))
			continue;
		for (lines = 0; line.size;)
			if (kf_span_number(&line, &count))
				lines += count;
			else if (line.size)
				line = kf_span_from(line, 1);
	}
	return lines;
}
