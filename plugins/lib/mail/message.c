/* What the message of a patch or a commit says. */
#include "lib/crash/pattern.h"
#include "lib/mail/text.h"
#include "lib/mail/words.h"

static const char pasted_headers[] =
	"\\A(?:\\s*+(?:From [0-9a-f]{40} |From: |Date: |Subject: ).*+(?:\\n[ \\t]\\S.*+)?)++";

/* A number with a dot, as in "Since v5.10,", is a release and not a version of the patch. */
static const char changelog_heading[] =
	"(?im)^[-* \\t\\[(#]{0,8}(?:change(?:s|log)?\\b.{0,20}\\b(?:v(?:ersion)? ?\\d++(?!\\.\\d)|rfc)|"
	"change(?:s|log)? \\w+ (?:the )?(?:previous|last|this) (?:version|revision|posting):?$|"
	"change(?:s| ?log)[ \\t]*:?$|(?:patch )?(?:v|version )\\d+[ \\t]*+(?:[-=]*>|[-:\\])]|to v|change|$)|"
	"(?:since|from|in|diff from) v\\d+\\b(?!\\.\\d).{0,10}[:,])";
/* A diffstat, a shortlog, a "---" line or a tag. */
static const char changelog_end[] =
	"(?m)^(?: ?\\S+ +\\| +(?:\\d|Bin)|\\S.{0,60} \\(\\d+\\):$|--[- ]$|"
	"[A-Z][a-z]+(?:-[a-z]+)*-by: )";

char *kf_text_description(const char *body)
{
	kf_groups match;

	if (kf_pattern_match(pasted_headers, body, &match))
		body += match.length[0];
	if (kf_pattern_match("(?m)^--[- ]$", body, &match))
		return g_strstrip(g_strndup(body, match.start[0] - body));
	return g_strstrip(g_strdup(body));
}

char *kf_text_changelog(const char *body)
{
	kf_groups start, end;

	if (!kf_pattern_match(changelog_heading, body, &start))
		return g_strdup("");
	if (!kf_pattern_match(changelog_end, start.start[0], &end))
		return g_strstrip(g_strdup(start.start[0]));
	return g_strstrip(g_strndup(start.start[0], end.start[0] - start.start[0]));
}

void kf_text_add_bugs(GString *list, const char *text)
{
	kf_words_add_matches(
		list,
		"(?m)^>.*(*SKIP)(*FAIL)|"
		"(?|syzbot\\+([0-9a-f]{6,40})@|/bug\\?(?:ext)?id=([0-9a-f]{20,40})\\b)",
		text);
}

char *kf_text_upstream(const char *body)
{
	return kf_pattern_extract("(?im)^[ \\t]*+(?|\\[? ?upstream commit:? ([0-9a-f]{12,40})\\b|"
				  "\\[? ?commit:? ([0-9a-f]{12,40}) upstream\\b)",
				  body);
}

char *kf_title_key(const char *title)
{
	GString *key = g_string_new(NULL);

	for (const char *c = title; *c; c++)
		if (g_ascii_isalnum(*c) || *c & 0x80)
			g_string_append_c(key, g_ascii_tolower(*c));
	return g_string_free(key, FALSE);
}

bool kf_same_title(const char *a, const char *b)
{
	g_autofree char *first = kf_title_key(a);
	g_autofree char *second = kf_title_key(b);

	return *first && g_str_equal(first, second);
}

char *kf_text_one_line(const char *text)
{
	return kf_pattern_replace("[\\x01-\\x20]{2,}|[\\x01-\\x1f]", text, " ");
}
