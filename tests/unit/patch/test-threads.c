/* Which mails of a thread are taken. */
#include <stdlib.h>

#include "base/util.h"
#include "checks.h"

#define SHUFFLES 10

/*
 * A row is "SENDER|PARENT|SUBJECT|FILE". PARENT is the number of an earlier row, and the mail's
 * diff creates FILE, which is also its message. The rows are a minute apart.
 */
static char *write_mail(const char *row, int number)
{
	g_auto(GStrv) field = g_strsplit(row, "|", 4);
	GString *mail = g_string_new("From mboxrd@z Thu Jan  1 00:00:00 1970\n");

	g_string_append_printf(mail, "From: %s@example.org\nSubject: %s\nMessage-Id: <%d@x>\n",
			       field[0], field[2], number);
	g_string_append_printf(mail, "Date: Tue, 2 Jan 2024 10:%02d:00 +0000\n", number);
	if (*field[1])
		g_string_append_printf(mail, "In-Reply-To: <%s@x>\n", field[1]);
	if (g_str_has_prefix(field[3], "base-commit"))
		g_string_append_printf(mail, "\n%s\n", field[3]);
	else if (*field[3])
		g_string_append_printf(mail,
				       "\n%s\n---\n--- /dev/null\n+++ b/%s\n@@ -0,0 +1 @@\n+x\n",
				       field[3], field[3]);
	return g_string_free(g_string_append(mail, "\n"), FALSE);
}

static char *outcome_of(const char *mbox)
{
	g_autoptr(GError) error = NULL;
	g_autoptr(kf_series) series = series_of(mbox, &error);

	if (!series)
		return g_strdup(error->message);

	GString *outcome = g_string_new(NULL);
	for (size_t i = 0; i < kf_series_length(series); i++)
		g_string_append_printf(outcome, "%s ", kf_series_info(series, i)->message);
	if (kf_series_base_commit(series))
		g_string_append_printf(outcome, "on %s ", kf_series_base_commit(series));
	kf_each(const char, note, kf_series_notes(series))
		g_string_append_printf(outcome, "(%s)", note);
	return g_string_free(outcome, FALSE);
}

/* The outcome is the same in any order, and if one mail is there twice. */
static void check_thread(const char *const *rows, const char *expected)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	g_autoptr(GPtrArray) mails = g_ptr_array_new_with_free_func(g_free);

	for (int i = 0; rows[i]; i++)
		g_ptr_array_add(mails, write_mail(rows[i], i));
	for (int round = 0; round < SHUFFLES; round++) {
		g_autoptr(GString) mbox = g_string_new(NULL);

		kf_each(const char, mail, mails)
			g_string_append(mbox, mail);
		g_string_append(mbox, round % 2 ? mails->pdata[0] : "");

		g_autofree char *outcome = outcome_of(mbox->str);
		if (!g_pattern_match_simple(expected, outcome))
			g_error("'%s' does not match '%s'", outcome, expected);
		for (int i = (int)mails->len; i > 0; i--)
			g_ptr_array_add(mails, g_ptr_array_steal_index(
						       mails, g_rand_int_range(random, 0, i)));
	}
}

#define THREAD(EXPECTED, ...) check_thread((const char *const[]){ __VA_ARGS__, NULL }, EXPECTED)
#define V1 "a||[PATCH 0/2] all|base-commit: 1111111", "a|0|[PATCH 1/2] x|x1", "a|0|[PATCH 2/2] y|y1"

static void test_versions(void)
{
	THREAD("x1 y1 on 1111111 (skipped 1 cover letter, 1 reply*)", V1,
	       "b|1|Re: [PATCH 1/2] x|no");
	THREAD("x2 y2 (took v2 of \"x\", the newest of 2 postings)*", V1, "a||[PATCH v2 1/2] x|x2",
	       "a|3|[PATCH v2 2/2] y|y2");
	THREAD("z2 (took v2*", V1, "a||[PATCH v2] all in one|z2");
	THREAD("x2 y2 on 2222222 (took v2*", V1, "a|0|[PATCH v2 0/2] all|base-commit: 2222222",
	       "a|3|[PATCH 1/2] x|x2", "a|3|[PATCH 2/2] y|y2");
	THREAD("x2 y2 (took v1*", V1, "a||[PATCH RESEND 1/2] x|x2", "a|3|[PATCH RESEND 2/2] y|y2");
	THREAD("ten (took v10*", "a||[PATCH v9] x|nine", "a|0|[PATCH v10] x|ten");
	THREAD("real (took v1*", "a||[RFC v3] x|draft", "a|0|[PATCH] x|real");
}

static void test_missing_parts(void)
{
	THREAD("x1 y1 *(took v1*newest complete*)(v2 of \"y\" is incomplete: missing 1/3, 3/3)*",
	       V1, "a|0|[PATCH v2 2/3] y|y2");
	THREAD("input: v1 of \"x\" is incomplete: missing 2/3;*", "a||[PATCH 1/3] x|x",
	       "a|0|[PATCH 3/3] z|z", "b|0|Re: [PATCH 2/3] y|y");
	THREAD("*missing 1/1;*", "a||[PATCH 0/1] all|", "a|0|[PATCH 1/1] lost its diff|");
}

static void test_what_is_no_new_version(void)
{
	THREAD("x1 y1 *", V1, "b|1|[PATCH] my way|no");
	THREAD("x1 y1 *", V1, "b|1|[PATCH 1/2] x|no");
	THREAD("x (took*", "a||[PATCH] x|x", "bot|0|[tip: core/urgent] x|no",
	       "a|0|[PATCH 5.10] x|no", "a|0|Fwd: [PATCH] x|no");
	THREAD("*diffs in replies (it has *) are skipped*", "bot||a bug|", "b|0|Re: a bug|try");
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/patch/threads/versions", test_versions);
	g_test_add_func("/patch/threads/missing-parts", test_missing_parts);
	g_test_add_func("/patch/threads/what-is-no-new-version", test_what_is_no_new_version);
	return g_test_run();
}
