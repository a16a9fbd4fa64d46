#include "fuzz.h"
#include "lib/history/commit.h"
#include "lib/mail/email.h"
#include "lib/mail/mailbox.h"
#include "lib/mail/text.h"
#include "lib/mbox/archive.h"

static void check_text(char *text)
{
	g_assert_true(!text || g_utf8_validate(text, -1, NULL));
	g_free(text);
}

static void check_mail(kf_span raw)
{
	g_autoptr(kf_email) email = kf_email_parse(raw);

	if (!email)
		return;

	const char *const fields[] = { email->id,      email->refs,  email->sender, email->name,
				       email->subject, email->title, email->body,   email->diff,
				       email->files,   email->cites, email->author };

	for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
		g_assert_true(g_utf8_validate(fields[i], -1, NULL));
	g_assert_true(*email->id && !strpbrk(email->subject, "\r\n"));
	check_text(kf_text_own_words(email->body));
	check_text(kf_text_description(email->body));
	check_text(kf_text_changelog(email->body));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autoptr(kf_stream) stream = kf_stream_of_bytes((kf_span){ (const char *)data, size });
	g_autoptr(GString) raw = g_string_new(NULL);
	g_autofree char *text = g_strndup((const char *)data, size);

	while (kf_mailbox_next(stream, raw))
		check_mail((kf_span){ raw->str, raw->len });
	kf_commit_free(kf_commit_of_patch(text));
	g_free(kf_archive_thread_url(text));
	return 0;
}
