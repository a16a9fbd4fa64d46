#include "model/exchange.h"
#include "model/provider.h"

/* OpenAI takes 300,000 tokens at once, and no token is shorter than a byte. */
#define BATCH_BYTES 300000

struct batch {
	size_t count;
	const char *body;
};

static const char *lend_body(G_GNUC_UNUSED const kf_model *model, void *batch)
{
	return ((struct batch *)batch)->body;
}

static bool is_vector(const json_t *vector, size_t length)
{
	kf_json_each(number, vector)
		if (!json_is_number(number))
			return false;
	return length > 0 && json_array_size(vector) == length;
}

static json_t *read_vectors(const kf_model *model, json_t *reply, void *batch, GError **error)
{
	g_autoptr(json_t) vectors = model->provider->embed_vectors(reply);
	bool sound = json_array_size(vectors) == ((struct batch *)batch)->count;

	kf_json_each(vector, vectors)
		sound = sound && is_vector(vector, json_array_size(json_array_get(vectors, 0)));
	if (sound)
		return g_steal_pointer(&vectors);
	kf_fail(error, KF_ERROR_FAILED, "the reply does not hold one vector for each text");
	return NULL;
}

static json_t *embed_batch(kf_model *model, const json_t *texts, GError **error)
{
	g_autofree char *path = model->provider->embed_path(model);
	g_autoptr(json_t) request = model->provider->embed_request(model, texts);
	g_autofree char *body = kf_json_dump(request);
	const kf_exchange exchange = {
		.model = model,
		.path = path,
		.write = lend_body,
		.read = read_vectors,
		.data = &(struct batch){ .count = json_array_size(texts), .body = body },
	};

	return kf_exchange_run(&exchange, error);
}

static json_t *batch_from(const json_t *texts, size_t start, size_t limit)
{
	json_t *batch = json_array();
	size_t bytes = 0;

	for (size_t i = start; i < MIN(json_array_size(texts), start + limit); i++) {
		json_t *text = json_array_get(texts, i);

		bytes += json_string_length(text);
		if (bytes > BATCH_BYTES && i > start)
			break;
		/* An empty text would fail its whole batch. */
		json_array_append_new(batch, json_string_length(text) ? json_incref(text)
								      : json_string(" "));
	}
	return batch;
}

static bool can_embed(const kf_model *model, const json_t *texts, GError **error)
{
	bool all_strings = json_is_array(texts);

	if (!model->provider->embed_batch)
		return kf_fail(error, KF_ERROR_INPUT,
			       "%s has no embeddings: use openai-chat, openai or gemini",
			       model->provider->name);
	kf_json_each(text, texts)
		all_strings = all_strings && json_is_string(text);
	return all_strings ||
	       kf_fail(error, KF_ERROR_INPUT, "only a list of strings can be embedded");
}

json_t *kf_model_embed(kf_model *model, const json_t *texts, GError **error)
{
	if (!can_embed(model, texts, error))
		return NULL;

	g_autoptr(json_t) vectors = json_array();

	while (json_array_size(vectors) < json_array_size(texts)) {
		g_autoptr(json_t) batch =
			batch_from(texts, json_array_size(vectors), model->provider->embed_batch);
		g_autoptr(json_t) more = embed_batch(model, batch, error);

		if (!more)
			return NULL;
		json_array_extend(vectors, more);
	}
	return g_steal_pointer(&vectors);
}
