#include <string.h>

#include "lib/compose/wording.h"

#define WIDTH 72

/* Tags vouch for people and commits, which is not for a model to do. */
#define TAG \
	"(?:[a-z]+(?:-[a-z]+){0,4}-by|Fixes|Closes|Link|BugLink|Cc|Change-Id|Message-Id)[ \\t]*:"

/* What would end the message, begin another, or pass for a header or a tag. */
static const char special_line[] = "(?im)^(?=---|diff -|Index: |>?From |From:|Subject:|Date:|"
				   "\\[PATCH|.{0,40}(?:-- ?>8|8< ?--)|" TAG ")";

void kf_compose_replace(char **text, const char *pattern, const char *replacement)
{
	g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, NULL);
	char *replaced = g_regex_replace(regex, *text, -1, 0, replacement, 0, NULL);

	if (replaced) {
		g_free(*text);
		*text = replaced;
	}
}

static char *printable(const char *draft)
{
	char *text = g_strdup(draft);

	kf_compose_replace(&text, "\\r\\n?|[\\x{85}\\x{2028}\\x{2029}]", "\n");
	kf_compose_replace(&text, "(?![\\t\\n])[\\p{Cc}\\p{Cf}]", "");
	return text;
}

char *kf_compose_plain(const char *draft)
{
	char *text = printable(draft);

	kf_compose_replace(&text, "(?im)^[ \\t>*-]*" TAG ".*\\n?", "");
	kf_compose_replace(&text, "(?i)\\b[a-z]+(?:-[a-z]+){0,4}-by:(?:[^<\\n]{0,80}<[^>\\n]*>|.*)",
			   "");
	return text;
}

/* Empties PARAGRAPH into OUT. Its later lines are indented by HANG. */
static void wrap(GString *out, GString *paragraph, int hang)
{
	g_auto(GStrv) words = g_strsplit_set(paragraph->str, " \t", -1);
	long column = 0;

	for (char **word = words; *word; word++) {
		long width = g_utf8_strlen(*word, -1);

		if (!width)
			continue;
		if (column && column + 1 + width > WIDTH) {
			g_string_append_printf(out, "\n%*s", hang, "");
			column = hang;
		} else if (column) {
			g_string_append_c(out, ' ');
			column++;
		}
		g_string_append(out, *word);
		column += width;
	}
	if (column)
		g_string_append_c(out, '\n');
	g_string_truncate(paragraph, 0);
}

/* The width of the "- " or "1. " that opens an item of a list, or 0. */
static int bullet_width(const char *line)
{
	size_t digits = strspn(line, G_CSET_DIGITS);
	const char *mark = line + digits;

	if (digits > 2 || !*mark || mark[1] != ' ' || !strchr(digits ? ".)" : "-*", *mark))
		return 0;
	return (int)digits + 2;
}

static char *fill(const char *text)
{
	g_auto(GStrv) lines = g_strsplit_set(text, "\n", -1);
	g_autoptr(GString) paragraph = g_string_new(NULL);
	GString *out = g_string_new(NULL);
	bool fenced = false;
	int hang = 0;

	for (char **next = lines; *next; next++) {
		const char *line = g_strchomp(*next);
		bool is_fence = g_str_has_prefix(line, "```");
		bool is_quoted = fenced || !*line || (g_ascii_isspace(*line) && !hang);

		if (is_fence || is_quoted || bullet_width(line)) {
			wrap(out, paragraph, hang);
			hang = is_quoted ? 0 : bullet_width(line);
		}
		if (is_fence)
			g_string_append_c(out, '\n');
		else if (is_quoted)
			g_string_append_printf(out, "%s%s\n", fenced && *line ? "  " : "", line);
		else
			g_string_append_printf(paragraph, " %s", line);
		fenced ^= is_fence;
	}
	wrap(out, paragraph, hang);
	return g_string_free(out, FALSE);
}

char *kf_compose_prose(const char *draft)
{
	g_autofree char *text = g_strchug(printable(draft));

	/* Indented, a whole tag is a quotation, and is not wrapped. */
	kf_compose_replace(&text, "(?im)^(?=" TAG " *(?:[0-9a-f]{12}|https?:|.*@\\S+$))", " ");

	char *body = fill(text);
	kf_compose_replace(&body, "\\A\\n+|(?<=\\n)\\n+\\z|(?<=\\n\\n)\\n+", "");
	kf_compose_replace(&body, special_line, " ");
	return body;
}

char *kf_compose_body(const char *draft)
{
	g_autofree char *text = kf_compose_plain(draft);

	return kf_compose_prose(text);
}
