#include <string.h>

#include "lib/crash/crash.h"
#include "lib/crash/pattern.h"
#include "text.h"

#define GAP "[...]\n"
/* A commit message may hold a whole log, and must not push the diff out. */
#define MESSAGE_SHARE 4

static void add_lines(GString *to, const char *text, size_t size, size_t limit)
{
	if (size <= limit) {
		g_string_append_len(to, text, (gssize)size);
	} else if (limit > strlen(GAP)) {
		size_t room = limit - strlen(GAP) - 1;
		const char *end = memrchr(text, '\n', room);

		g_string_append_len(to, text, end ? end - text : (gssize)room);
		g_string_append(to, "\n" GAP);
	}
}

char *advice_plain(const char *text)
{
	g_autofree char *lines = kf_pattern_replace("\\r(?=\\n)|^\xef\xbb\xbf", text, "");

	return kf_pattern_replace("(?i)<(?=/?(?:report|patch|memory|advice)>)", lines, "< ");
}

char *advice_cut_report(const char *text, size_t limit)
{
	static const char dump[] = "(?m)^[ >]?(?:Code: |Hardware name: |Modules linked in:|"
				   "(?:R[A-DS][XIP]|RBP|R\\d\\d|[CDFG][SR]\\d?|x\\d+ ?):"
				   " +[0-9a-f]{4}|[0-9a-f]{16}: [0-9a-f]{2} ).*\\n";
	g_autoptr(kf_crash) crash = kf_crash_read(text, strlen(text), NULL);
	g_autofree char *whole = advice_plain(crash ? crash->report : text);
	g_autofree char *lean = kf_pattern_replace(dump, whole, "");
	GString *cut = g_string_new(NULL);

	add_lines(cut, lean, strlen(lean), limit);
	return g_strchomp(g_string_free(cut, FALSE));
}

/* Of a mail's headers only the subject says anything about the patch. */
static char *without_headers(const char *text)
{
	const char *body = strstr(text, "\n\n");
	kf_groups subject;

	if (!body || !kf_pattern_match("^(?:From |[\\w-]+: )", text, NULL) ||
	    !kf_pattern_search("(?im)^Subject: .*+(?:\\n[ \\t].*+){0,9}", text, body - text,
			       &subject))
		return g_strdup(text);
	return g_strdup_printf("%.*s%s", (int)subject.length[0], subject.start[0], body);
}

char *advice_cut_patch(const char *text, size_t limit)
{
	g_autofree char *whole = advice_plain(text);
	g_autofree char *patch = without_headers(whole + strspn(whole, "\n"));
	GString *cut = g_string_new(NULL);
	kf_groups found;
	const char *diff = kf_pattern_match("(?m)^(?:diff -|--- .*\\n\\+\\+\\+ )", patch, &found)
				   ? found.start[0]
				   : patch + strlen(patch);

	add_lines(cut, patch, diff - patch,
		  MAX(limit / MESSAGE_SHARE, limit - MIN(limit, strlen(diff))));
	add_lines(cut, diff, strlen(diff), limit - cut->len);
	return g_strchomp(g_string_free(cut, FALSE));
}
