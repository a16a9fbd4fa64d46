#include "likeness.h"

#include "lib/crash/crash.h"

static kf_crash *parse(const json_t *crash)
{
	const char *report = text_of(crash, "Report");

	return kf_crash_parse(report, strlen(report));
}

/* Whether FUNCTION was inlined into the one that CRASH blames. */
static bool has_inlined(const kf_crash *crash, const char *function)
{
	bool found = false;

	for (unsigned i = 0; i < crash->frames->len; i++) {
		const kf_frame *frame = crash->frames->pdata[i];

		if (frame->inlined)
			found |= g_str_equal(frame->function, function);
		else if (g_str_equal(frame->function, crash->function))
			return found;
		else
			found = false;
	}
	return false;
}

/* Titles skip inlined frames, so another compiler or a patch can move a crash to the caller. */
static bool differ_by_inlining(const kf_crash *a, const kf_crash *b)
{
	return a->function && b->function && g_str_equal(a->type, b->type) &&
	       (has_inlined(a, b->function) || has_inlined(b, a->function));
}

static bool mentions(const char *text, const char *words)
{
	g_autofree char *escaped = g_regex_escape_string(words, -1);
	g_autofree char *pattern = g_strconcat("(?<!\\w)", escaped, "(?!\\w)", NULL);

	return *words && g_regex_match_simple(pattern, text, 0, 0);
}

bool is_reported(const json_t *crash, const char *report)
{
	g_autoptr(kf_crash) seen = parse(crash);
	g_autoptr(kf_crash) expected = kf_crash_read(report, strlen(report), NULL);

	if (seen && expected &&
	    (kf_crash_same_bug(seen, expected) || differ_by_inlining(seen, expected)))
		return true;
	if (expected && !expected->corruption)
		return false;
	/* A title, a description or a scrap of a report. */
	return mentions(report, seen && seen->function ? seen->function : text_of(crash, "Title"));
}

bool is_same_crash(const json_t *a, const json_t *b)
{
	if (g_str_equal(text_of(a, "Title"), text_of(b, "Title")))
		return true;

	g_autoptr(kf_crash) one = parse(a);
	g_autoptr(kf_crash) other = parse(b);
	return one && other && g_str_equal(one->type, other->type) &&
	       (kf_crash_same_bug(one, other) || differ_by_inlining(one, other));
}
