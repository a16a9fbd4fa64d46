#include "lib/series/thread.h"

#include "lib/crash/pattern.h"
#include "lib/mail/mailbox.h"
#include "lib/mbox/decode.h"
#include "lib/mbox/mbox.h"

static void mail_free(void *data)
{
	kf_thread_mail *mail = data;

	g_free(mail->headers);
	kf_email_free(mail->email);
	g_free(mail);
}

GPtrArray *kf_thread_new(void)
{
	return g_ptr_array_new_with_free_func(mail_free);
}

static void add_mail(GPtrArray *thread, GString *raw)
{
	kf_span text = { raw->str, raw->len }, headers = kf_headers_take(&text);
	g_autofree char *id = kf_headers_get(headers, "Message-ID");
	g_autofree char *kept = g_utf8_make_valid(headers.at, (gssize)headers.size);

	/* kf_email_parse() wants one, and format-patch writes none. */
	if (!id)
		g_string_prepend(raw, "Message-ID: <unsent>\n");

	kf_email *email = kf_email_parse((kf_span){ raw->str, raw->len });
	if (!email)
		return;
	if (!id)
		*email->id = '\0';

	kf_thread_mail mail = { g_steal_pointer(&kept), email };
	g_ptr_array_add(thread, g_memdup2(&mail, sizeof(mail)));
}

void kf_thread_read(GPtrArray *thread, kf_stream *stream)
{
	g_autoptr(GString) raw = g_string_new(NULL);
	kf_span line = kf_stream_line(stream);
	size_t mark = kf_span_skip(&line, "\xef\xbb\xbf") ? 3 : 0;

	for (; line.size && !kf_span_trim(line).size; mark = 0)
		line = kf_stream_line(stream);
	if (line.size)
		kf_stream_unread(stream, mark);
	while (line.size && kf_mailbox_next(stream, raw))
		add_mail(thread, raw);
}

void kf_thread_read_text(GPtrArray *thread, kf_span text)
{
	g_autoptr(kf_stream) stream = kf_stream_of_bytes(text);

	kf_thread_read(thread, stream);
}

char *kf_header_text(const char *headers, const char *name)
{
	g_autofree char *raw = kf_headers_get((kf_span){ headers, strlen(headers) }, name);
	g_autofree char *decoded = raw && strstr(raw, "=?") ? kf_decode_header(raw) : NULL;
	g_autofree char *valid = g_utf8_make_valid(decoded ?: raw ?: "", -1);

	return g_strstrip(kf_pattern_replace("[\\x01-\\x20\\x7f]+", valid, " "));
}
