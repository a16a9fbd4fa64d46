/* kflow-mail: decodes the mails and headers that come over the channel on standard input. */
#include <unistd.h>

#include "base/channel.h"
#include "base/util.h"
#include "lib/mbox/decode.h"

/* The parts' contents go into BYTES, one after the other. */
static json_t *decode_mail(kf_span mail, GString *bytes)
{
	g_autoptr(GPtrArray) parts = kf_decode_parts(mail);
	json_t *list = json_array();

	kf_each(const kf_mime_part, part, parts) {
		kf_span content = kf_span_of(part->content);
		json_t *entry = json_pack("{sI}", "size", (json_int_t)content.size);

		if (part->charset)
			json_object_set_new(entry, "charset", kf_json_text(part->charset, -1));
		json_array_append_new(list, entry);
		kf_span_append(bytes, content);
	}
	return json_pack("{so}", "parts", list);
}

static json_t *decode_header(kf_span raw)
{
	g_autofree char *value = kf_span_dup(raw);
	g_autofree char *text = kf_decode_header(value);

	return json_pack("{so}", "text", kf_json_text(text, -1));
}

static bool answer_one(void)
{
	g_auto(kf_message) request = { 0 };

	if (!kf_channel_receive(STDIN_FILENO, &request, KF_NEVER, NULL))
		return false;

	kf_span input = request.bytes ? kf_span_of(request.bytes) : (kf_span){ "", 0 };
	bool is_header = g_strcmp0(kf_json_string(request.json, "decode"), "header") == 0;
	GString *contents = g_string_new(NULL);
	g_autoptr(json_t) answer = is_header ? decode_header(input) : decode_mail(input, contents);
	g_autoptr(GBytes) bytes = g_string_free_to_bytes(contents);

	return kf_channel_send(STDIN_FILENO, answer, bytes, KF_NEVER, NULL);
}

int main(void)
{
	while (answer_one())
		;
	return 0;
}
