/* Decodes as kflow-mail does, but in this process: a helper for each input would be too slow. */
#include "workspace/patch/mail/mime.h"

#include "lib/mbox/decode.h"

kf_mime *kf_mime_new(void)
{
	return g_malloc(1);
}

void kf_mime_free(kf_mime *mime)
{
	g_free(mime);
}

char *kf_mime_header(G_GNUC_UNUSED kf_mime *mime, kf_span headers, const char *name,
		     G_GNUC_UNUSED GError **error)
{
	g_autofree char *raw = kf_headers_get(headers, name);
	g_autofree char *text = kf_decode_header(raw ?: "");

	return g_strdelimit(g_utf8_make_valid(text, -1), "\r\n", ' ');
}

GPtrArray *kf_mime_parts(G_GNUC_UNUSED kf_mime *mime, const kf_mail *mail,
			 G_GNUC_UNUSED GError **error)
{
	bool is_plain = kf_mime_is_plain(mail->headers);
	kf_span text = is_plain ? mail->body : mail->whole;
	g_autoptr(GBytes) bytes =
		mail->is_escaped ? kf_mbox_unescape(text) : g_bytes_new(text.at, text.size);

	if (!is_plain)
		return kf_decode_parts(kf_span_of(bytes));

	GPtrArray *parts = kf_mime_parts_new();
	kf_mime_parts_add(parts, g_steal_pointer(&bytes), NULL);
	return parts;
}
