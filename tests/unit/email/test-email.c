#include "lib/mail/email.h"
#include "lib/mail/mailbox.h"
#include "lib/mail/text.h"

#define SEED 7
#define ROUNDS 200
#define SEPARATOR "From mboxrd@z Thu Jan  1 00:00:00 1970\n"

static void test_replies(void)
{
	static const char *const cases[][2] = {
		{ "Reviewed-by: Some One <a@b>\n\n-- \nA long signature", "tag" },
		{ "On Mon, 1 Jan 2024 at 10:00, A B\n<a@b> wrote:\n> Why?\n\nLGTM, thanks!\n\nSome",
		  "tag" },
		{ "For demo:\n\nAcked-by: a@b\n\nBest regards,\nS. One", "tag" },
		{ "Looks good.\n_______________________\nDemo mailing list", "tag" },
		{ "Gentle ping.", "tag" },
		{ "Looks good, but it leaks.\n\nReviewed-by: a@b", "comment" },
		{ "This is not good.", "comment" },
		{ "Hi, this leaks", "comment" },
		{ "Wrong.", "comment" },
		{ "NAK", "comment" },
		{ "Why?\n\nThanks,\nSome", "comment" },
		{ "Applied, thanks.", "applied" },
		{ "Thanks! I've added the patch to my tree.", "applied" },
		{ "Queued up in for-next.", "applied" },
		{ "Has this been applied?", "comment" },
		{ "Applied to what? It does not build.", "comment" },
		{ "> #syz test\n\nThat tested the old tree.", "comment" },
		{ "#syz test: upstream", "trial" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		g_autoptr(kf_email) email =
			kf_email_compose(&(kf_email_fields){ .id = "a@b",
							     .from = "Some One <a@b>",
							     .subject = "Re: t",
							     .text = cases[i][0] });
		g_autofree char *seen =
			g_strconcat(kf_email_kind_name(email->kind), cases[i][0], NULL);
		g_autofree char *wanted = g_strconcat(cases[i][1], cases[i][0], NULL);

		g_assert_cmpstr(seen, ==, wanted);
	}
}

static void test_pasted_subject(void)
{
	g_autoptr(kf_email) email = kf_email_compose(&(kf_email_fields){
		.id = "a@b",
		.from = "Some One <a@b>",
		.subject = "Re: t",
		.text = "Subject: [PATCH] one\rBcc: two\n\tthree\n\nSigned-off-by: Some One <a@b>\n"
			"---\n--- a/x\n+++ b/x\n@@ -1 +1 @@\n-a\n+b\n" });

	g_assert_cmpstr(email->title, ==, "one Bcc: two three");
}

static void append_lines(GString *text, GRand *dice, const char *const *lines, int count)
{
	for (int left = g_rand_int_range(dice, 0, 12); left; left--)
		g_string_append(text, lines[g_rand_int_range(dice, 0, count)]);
}

typedef struct {
	kf_span rest;
	GRand *dice;
} trickle;

static ssize_t read_trickle(void *data, const void **bytes)
{
	trickle *source = data;
	size_t wanted = g_rand_int_range(source->dice, 1, 40),
	       size = MIN(wanted, source->rest.size);

	*bytes = source->rest.at;
	source->rest = kf_span_from(source->rest, size);
	return size;
}

/* However the bytes arrive, the mails that went into an mbox come out. */
static void test_mailbox(void)
{
	static const char *const lines[] = { "\n", "From here\n", ">From there\n", "a\r\n",
					     SEPARATOR };
	g_autoptr(GRand) dice = g_rand_new_with_seed(SEED);
	g_autoptr(GRegex) from = g_regex_new("^(>*From )", G_REGEX_MULTILINE, 0, NULL);
	g_autoptr(GPtrArray) mails = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GString) box = g_string_new(NULL);
	g_autoptr(GString) mail = g_string_new(NULL);

	for (int round = 0; round < ROUNDS; round++) {
		append_lines(g_string_assign(mail, "Subject: t\n\n"), dice, lines,
			     G_N_ELEMENTS(lines));

		g_autofree char *escaped = g_regex_replace(from, mail->str, -1, 0, ">\\1", 0, NULL);
		g_string_append_printf(box, SEPARATOR "%s", escaped);
		g_ptr_array_add(mails, g_strdup(mail->str));
	}

	trickle source = { { box->str, box->len }, dice };
	g_autoptr(kf_stream) stream = kf_stream_new(read_trickle, &source);
	for (unsigned i = 0; i < mails->len; i++) {
		g_assert_true(kf_mailbox_next(stream, mail));
		g_assert_cmpstr(mail->str, ==, mails->pdata[i]);
	}
	g_assert_false(kf_mailbox_next(stream, mail));
}

/* A diff is told from the words around it, though each may look like the other. */
static void test_split(void)
{
	static const char *const words[] = { "\n",   "-- \n", "- a point\n",
					     "+1\n", "---\n", "> @@ -1 +1 @@\n" };
	static const char *const diffs[] = {
		"--- a/x\n+++ b/x\n@@ -1,3 +1,2 @@\n-- \n\n a\n",
		"diff --git a/y b/y\nnew file mode 100644\n--- /dev/null\n+++ b/y\n@@ -0,0 +1 @@\n+a\n"
		"\\ No newline at end of file\n",
		"diff --git a/y b/z\nsimilarity index 100%\nrename from y\nrename to z\n",
	};
	g_autoptr(GRand) dice = g_rand_new_with_seed(SEED);

	for (int round = 0; round < ROUNDS; round++) {
		g_autoptr(GString) above = g_string_new(NULL);
		g_autoptr(GString) change = g_string_new(NULL);
		g_autoptr(GString) below = g_string_new(NULL);
		g_autoptr(GString) prose = g_string_new(NULL);
		g_autoptr(GString) diff = g_string_new(NULL);

		append_lines(above, dice, words, G_N_ELEMENTS(words));
		append_lines(change, dice, diffs, G_N_ELEMENTS(diffs));
		append_lines(below, dice, words, G_N_ELEMENTS(words));

		g_autofree char *text = g_strconcat(above->str, change->str, below->str, NULL);
		kf_text_split(text, prose, diff);
		g_assert_cmpstr(diff->str, ==, change->str);
		g_assert_cmpstr(prose->str, ==, g_string_append(above, below->str)->str);
	}
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/email/replies", test_replies);
	g_test_add_func("/email/pasted-subject", test_pasted_subject);
	g_test_add_func("/email/mailbox", test_mailbox);
	g_test_add_func("/email/split", test_split);
	return g_test_run();
}
