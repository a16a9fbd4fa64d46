#include "workspace/patch/mail/mime.h"

#include "base/channel.h"
#include "base/files.h"
#include "base/process.h"
#include "base/util.h"

#define HELPER "kflow-mail"
#define SECONDS_PER_MAIL 60
#define HEADER_LIMIT 4096

struct kf_mime {
	kf_process *helper;
	int channel;
};

kf_mime *kf_mime_new(void)
{
	kf_mime *mime = g_new0(kf_mime, 1);

	mime->channel = -1;
	return mime;
}

static void stop_helper(kf_mime *mime)
{
	g_clear_pointer(&mime->helper, kf_process_free);
	kf_close(&mime->channel);
}

void kf_mime_free(kf_mime *mime)
{
	if (!mime)
		return;
	stop_helper(mime);
	g_free(mime);
}

static bool start_helper(kf_mime *mime, GError **error)
{
	g_autofree char *path = kf_helper_path(HELPER);
	kf_autoclose int helper_end = -1;

	stop_helper(mime);
	if (!kf_channel_open(&mime->channel, &helper_end, error))
		return false;

	kf_process_options options = {
		.argv = (const char *const[]){ path, NULL },
		.fds = (const int[]){ helper_end, -1, -1 },
		.fd_count = 3,
	};
	mime->helper = kf_process_start(&options, error);
	return mime->helper;
}

static bool ask(kf_mime *mime, const char *what, GBytes *bytes, kf_message *answer, GError **error)
{
	g_autoptr(json_t) request = json_pack("{ss}", "decode", what);
	gint64 deadline = kf_deadline_in(SECONDS_PER_MAIL);

	if (!mime->helper && !start_helper(mime, error))
		return false;
	if (!kf_channel_send(mime->channel, request, bytes, deadline, error) ||
	    !kf_channel_receive(mime->channel, answer, deadline, error)) {
		stop_helper(mime);
		return kf_fail_in(error, HELPER " could not decode the mail");
	}
	return kf_message_check(answer->json, error);
}

char *kf_mime_header(kf_mime *mime, kf_span headers, const char *name, GError **error)
{
	g_autofree char *raw = kf_headers_get(headers, name);

	if (!raw)
		return g_strdup("");

	size_t size = strnlen(raw, HEADER_LIMIT);
	if (!strstr(raw, "=?") && g_utf8_validate(raw, size, NULL))
		return g_strndup(raw, size);

	g_autoptr(GBytes) bytes = g_bytes_new(raw, size);
	g_auto(kf_message) answer = { 0 };
	if (!ask(mime, "header", bytes, &answer, error))
		return NULL;

	const char *text = kf_json_string(answer.json, "text");
	return g_strdelimit(g_strdup(text ? text : ""), "\r\n", ' ');
}

static GBytes *original(const kf_mail *mail, kf_span text)
{
	return mail->is_escaped ? kf_mbox_unescape(text) : g_bytes_new(text.at, text.size);
}

GPtrArray *kf_mime_parts(kf_mime *mime, const kf_mail *mail, GError **error)
{
	g_autoptr(GPtrArray) parts = kf_mime_parts_new();

	if (kf_mime_is_plain(mail->headers)) {
		kf_mime_parts_add(parts, original(mail, mail->body), NULL);
		return g_steal_pointer(&parts);
	}

	g_autoptr(GBytes) whole = original(mail, mail->whole);
	g_auto(kf_message) answer = { 0 };
	if (!ask(mime, "mail", whole, &answer, error))
		return NULL;

	size_t offset = 0, total = answer.bytes ? g_bytes_get_size(answer.bytes) : 0;
	kf_json_each(part, json_object_get(answer.json, "parts")) {
		size_t size = MIN((size_t)kf_json_int(part, "size"), total - offset);

		if (size)
			kf_mime_parts_add(parts, g_bytes_new_from_bytes(answer.bytes, offset, size),
					  kf_json_string(part, "charset"));
		offset += size;
	}
	return g_steal_pointer(&parts);
}
