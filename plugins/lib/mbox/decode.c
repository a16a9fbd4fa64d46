#include "lib/mbox/decode.h"

#include <gmime/gmime.h>

#define FORWARD_LIMIT 8

typedef struct {
	GPtrArray *list;
	int depth;
} parts;

static void start_gmime(void)
{
	static gsize ready;

	if (g_once_init_enter(&ready)) {
		g_mime_init();
		g_once_init_leave(&ready, 1);
	}
}

static size_t quote_depth(kf_span line)
{
	size_t depth = 0;

	while (kf_span_skip(&line, ">"))
		depth++;
	return depth;
}

/* RFC 3676: a space at the start of a line is padding, and one at its end means that it goes on. */
static void append_unflowed(GString *plain, kf_span text, bool delete_space)
{
	for (bool goes_on = false; text.size;) {
		kf_span line = kf_span_take(&text), next = kf_span_peek(text);
		size_t depth = quote_depth(line);

		if (goes_on)
			line = kf_span_from(line, depth);
		kf_span_skip(&line, " ");
		goes_on = kf_span_ends(line, " ") && !kf_span_is(line, "-- ") &&
			  !kf_span_is(line, " ") && next.size && quote_depth(next) == depth;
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
	GString *bytes = g_string_sized_new(text.size);

	if (has_parameter(part, "format", "flowed"))
		append_unflowed(bytes, text, has_parameter(part, "delsp", "yes"));
	else
		kf_span_append(bytes, text);
	g_object_unref(stream);

	const char *charset = g_mime_object_get_content_type_parameter(part, "charset");
	kf_mime_parts_add(found->list, g_string_free_to_bytes(bytes),
			  charset ? g_mime_charset_iconv_name(charset) : NULL);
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

GPtrArray *kf_decode_parts(kf_span mail)
{
	start_gmime();

	GMimeStream *stream = g_mime_stream_mem_new_with_buffer(mail.at, mail.size);
	GMimeParser *parser = g_mime_parser_new_with_stream(stream);
	GMimeMessage *message = g_mime_parser_construct_message(parser, NULL);
	parts found = { kf_mime_parts_new(), 0 };

	if (message && g_mime_message_get_mime_part(message))
		g_mime_message_foreach(message, visit, &found);
	g_clear_object(&message);
	g_object_unref(parser);
	g_object_unref(stream);
	return found.list;
}

char *kf_decode_header(const char *value)
{
	start_gmime();
	return g_mime_utils_header_decode_text(NULL, value);
}

char *kf_decode_text(kf_span text, const char *charset)
{
	gsize size;
	g_autofree char *converted =
		charset ? g_convert(text.at, text.size, "UTF-8", charset, NULL, &size, NULL) : NULL;

	return converted ? g_utf8_make_valid(converted, size)
			 : g_utf8_make_valid(text.at, text.size);
}
