#include "lib/history/commit.h"

#include "lib/crash/pattern.h"
#include "lib/mail/text.h"
#include "lib/mbox/decode.h"
#include "lib/mbox/mbox.h"

#define FIRST_LINE "From ([0-9a-f]{40}) Mon Sep 17 00:00:00 2001\\r?\\n"

static char *title_in(kf_span headers)
{
	g_autofree char *raw = kf_headers_get(headers, "Subject");
	g_autofree char *decoded = kf_decode_header(raw ? raw : "");
	g_autofree char *subject = g_utf8_make_valid(decoded, -1);

	return kf_pattern_replace("^\\[PATCH[^]]*\\] *", subject, "");
}

kf_commit *kf_commit_of_patch(const char *text)
{
	kf_groups first, next;

	if (!kf_pattern_match("^" FIRST_LINE, text, &first))
		return NULL;

	kf_span rest = { text + first.length[0], strlen(text) - first.length[0] };
	if (kf_pattern_match("(?m)^" FIRST_LINE, rest.at, &next))
		rest.size = next.start[0] - rest.at;

	kf_span headers = kf_headers_take(&rest);
	g_autofree char *date = kf_headers_get(headers, "Date");
	g_autofree char *body = kf_decode_text(rest, NULL);
	g_autoptr(GString) prose = g_string_new(NULL);
	GString *diff = g_string_new(NULL);
	kf_commit *commit = g_new0(kf_commit, 1);

	kf_text_split(body, prose, diff);
	commit->hash = kf_pattern_group(&first, 1);
	commit->title = title_in(headers);
	commit->date = kf_date_parse(date);
	commit->description = kf_text_description(prose->str);
	commit->diff = g_string_free(diff, FALSE);
	commit->upstream = kf_text_upstream(commit->description);
	return commit;
}

void kf_commit_free(kf_commit *commit)
{
	if (!commit)
		return;
	g_free(commit->hash);
	g_free(commit->title);
	g_free(commit->description);
	g_free(commit->diff);
	g_free(commit->upstream);
	g_free(commit->tree);
	g_free(commit);
}
