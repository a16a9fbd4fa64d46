#include "model/stream.h"

static void free_string(void *string)
{
	json_decref(string);
}

static void free_text(void *text)
{
	g_string_free(text, true);
}

void kf_stream_init(kf_stream *stream)
{
	*stream = (kf_stream){
		.reply = json_object(),
		.notes = json_object(),
		.texts = g_hash_table_new_full(NULL, NULL, free_string, free_text),
	};
}

void kf_stream_clear(kf_stream *stream)
{
	json_decref(stream->reply);
	json_decref(stream->notes);
	g_hash_table_unref(stream->texts);
}

void kf_stream_append(kf_stream *stream, json_t *object, const char *key, const char *piece)
{
	if (!piece || !json_is_object(object))
		return;

	GString *text = g_hash_table_lookup(stream->texts, json_object_get(object, key));

	if (!text) {
		json_t *string = json_string("");

		text = g_string_new(kf_json_string(object, key));
		json_object_set(object, key, string);
		g_hash_table_insert(stream->texts, string, text);
	}
	g_string_append(text, piece);
}

const char *kf_stream_text(const kf_stream *stream, const json_t *object, const char *key)
{
	const GString *text = g_hash_table_lookup(stream->texts, json_object_get(object, key));

	return text ? text->str : kf_json_string(object, key);
}

static gboolean settle_text(void *string, void *text, G_GNUC_UNUSED void *data)
{
	json_string_set_nocheck(string, ((GString *)text)->str);
	return true;
}

void kf_stream_settle(kf_stream *stream)
{
	g_hash_table_foreach_remove(stream->texts, settle_text, NULL);
}

json_t *kf_object_in(json_t *object, const char *key)
{
	if (!json_is_object(json_object_get(object, key)))
		json_object_set_new(object, key, json_object());
	return json_object_get(object, key);
}

json_t *kf_array_in(json_t *object, const char *key)
{
	if (!json_is_array(json_object_get(object, key)))
		json_object_set_new(object, key, json_array());
	return json_object_get(object, key);
}

void kf_overlay(json_t *object, const json_t *source, const char *except)
{
	kf_json_each_member(value, source)
		if (!json_is_null(value) && g_strcmp0(kf_json_key(value), except) != 0)
			json_object_set(object, kf_json_key(value), value);
}

bool kf_member_is(const json_t *object, const char *key, const char *value)
{
	return g_strcmp0(kf_json_string(object, key), value) == 0;
}
