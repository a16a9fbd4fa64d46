#include "model/openai-common.h"

void kf_openai_write_user(json_t *messages, const char *text)
{
	json_array_append_new(messages, json_pack("{s:s, s:s}", "role", "user", "content", text));
}

char *kf_openai_embed_path(G_GNUC_UNUSED const kf_model *model)
{
	return g_strdup("/embeddings");
}

json_t *kf_openai_embed_request(const kf_model *model, const json_t *texts)
{
	return json_pack("{s:s, s:O, s:s}", "model", model->name, "input", texts, "encoding_format",
			 "float");
}

/* They may come in any order. */
json_t *kf_openai_embed_vectors(const json_t *reply)
{
	const json_t *items = json_object_get(reply, "data");
	json_t *vectors = json_array();

	while (json_array_size(vectors) < json_array_size(items))
		json_array_append_new(vectors, json_null());
	for (size_t i = 0; i < json_array_size(items); i++) {
		const json_t *item = json_array_get(items, i);
		size_t index =
			json_object_get(item, "index") ? (size_t)kf_json_int(item, "index") : i;

		json_array_set(vectors, index, json_object_get(item, "embedding"));
	}
	return vectors;
}
