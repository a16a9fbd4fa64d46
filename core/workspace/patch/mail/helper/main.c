/* kflow-mail: decodes the mails and headers that come over the channel on standard input. */
#include <gmime/gmime.h>
#include <unistd.h>

#include "base/channel.h"
#include "workspace/patch/span.h"

#define FORWARD_LIMIT 8

typedef struct {
	json_t *list;
	GString *bytes; /* the contents, one after the other */
	int depth;
} parts;

/* RFC 3676: a space at the start of a line is padding, and one at its end means that it goes on. */
static void append_unflowed(GString *plain, kf_span text, bool delete_space)
{
	while (text.size) {
		kf_span line = kf_span_take(&text);

		kf_span_skip(&line, " ");
		bool goes_on = kf_span_ends(line, " ") && !kf_span_is(line, "-- ") &&
			       !kf_span_is(line, " ") && kf_span_peek(text).size;
		line.size -= goes_on && delete_space;
		kf_span_append(plain, line);
		if (!goes_on)
			g_string_append_c(plain, '\n');
	}
}

static bool has_parameter(GMimeObject *part, const char *name, const char *value)
{
	const char *given = g_mime_object_get_content_type_parameter(part, name);

	return given && g_ascii_strcasecmp(given, value) == 0;
}

/* Mail clients give an attached patch all sorts of types. */
static bool may_hold_patch(GMimeContentType *type)
{
	if (g_mime_content_type_is_type(type, "text", "*"))
		return !g_mime_content_type_is_type(type, "text", "html");
	return g_mime_content_type_is_type(type, "application", "*") &&
	       !strstr(g_mime_content_type_get_media_subtype(type), "signature");
}

static void add_content(GMimeObject *part, parts *found)
{
	GMimeDataWrapper *content = g_mime_part_get_content(GMIME_PART(part));

	if (!content || !may_hold_patch(g_mime_object_get_content_type(part)))
		return;

	GMimeStream *stream = g_mime_stream_mem_new();
	g_mime_data_wrapper_write_to_stream(content, stream);

	const GByteArray *decoded = g_mime_stream_mem_get_byte_array(GMIME_STREAM_MEM(stream));
	kf_span text = { decoded->len ? (const char *)decoded->data : "", decoded->len };
	size_t start = found->bytes->len;

	if (has_parameter(part, "format", "flowed"))
		append_unflowed(found->bytes, text, has_parameter(part, "delsp", "yes"));
	else
		kf_span_append(found->bytes, text);
	g_object_unref(stream);

	const char *charset = g_mime_object_get_content_type_parameter(part, "charset");
	json_t *entry = json_pack("{sI}", "size", (json_int_t)(found->bytes->len - start));
	if (charset)
		json_object_set_new(entry, "charset",
				    kf_json_text(g_mime_charset_iconv_name(charset), -1));
	json_array_append_new(found->list, entry);
}

static void visit(G_GNUC_UNUSED GMimeObject *parent, GMimeObject *part, void *data)
{
	parts *found = data;

	if (GMIME_IS_PART(part)) {
		add_content(part, found);
	} else if (GMIME_IS_MESSAGE_PART(part) && found->depth < FORWARD_LIMIT) {
		GMimeMessage *forwarded = g_mime_message_part_get_message(GMIME_MESSAGE_PART(part));

		found->depth++;
		if (forwarded && g_mime_message_get_mime_part(forwarded))
			g_mime_message_foreach(forwarded, visit, found);
		found->depth--;
	}
}

static json_t *decode_mail(kf_span mail, GString *bytes)
{
	GMimeStream *stream = g_mime_stream_mem_new_with_buffer(mail.at, mail.size);
	GMimeParser *parser = g_mime_parser_new_with_stream(stream);
	GMimeMessage *message = g_mime_parser_construct_message(parser, NULL);
	parts found = { json_array(), bytes, 0 };

	if (message && g_mime_message_get_mime_part(message))
		g_mime_message_foreach(message, visit, &found);
	g_clear_object(&message);
	g_object_unref(parser);
	g_object_unref(stream);
	return json_pack("{so}", "parts", found.list);
}

static json_t *decode_header(kf_span raw)
{
	g_autofree char *value = kf_span_dup(raw);
	g_autofree char *text = g_mime_utils_header_decode_text(NULL, value);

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
	g_mime_init();
	while (answer_one())
		;
	g_mime_shutdown();
	return 0;
}
