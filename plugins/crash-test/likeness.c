#include "likeness.h"

#include "lib/crash/match.h"

static kf_crash *parse(const json_t *crash)
{
	const char *report = text_of(crash, "Report");

	return kf_crash_parse(report, strlen(report));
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

	if (seen && expected && kf_crash_compare(seen, expected, NULL) >= KF_MATCH_SAME_BUG)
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
	return one && other && kf_crash_compare(one, other, NULL) == KF_MATCH_EXACT;
}
