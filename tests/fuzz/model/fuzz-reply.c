/*
 * Any response body, to every provider: as a stream or plain reply, as vectors and as an error.
 * Whatever turn comes of it must make a well-formed request to each of them.
 */
#include "fuzz.h"
#include "json-mutator.h"
#include "model/chat.h"
#include "model/provider.h"
#include "model/reply.h"

static const char *const specs[] = {
	"openai-chat:m@http://u:password@127.0.0.1",
	"openai:m@http://127.0.0.1",
	"anthropic:m@http://127.0.0.1",
	"gemini:m@http://127.0.0.1",
};
static kf_model *models[G_N_ELEMENTS(specs)];

static void send_back(const json_t *turn)
{
	g_autoptr(kf_chat) chat = kf_chat_new("instruction", NULL);

	kf_chat_add_turn(chat, turn);
	for (size_t i = 0; i < G_N_ELEMENTS(models); i++) {
		const char *text = kf_chat_request(chat, models[i]);
		g_autoptr(json_t) request = kf_json_parse(text, -1, NULL);

		g_assert(json_array_size(
				 json_object_get(request, models[i]->provider->history_key)) >= 3);
	}
}

static void read_as(const kf_model *model, const char *bytes, size_t size)
{
	g_autoptr(kf_reply) reply = kf_reply_new(model);
	g_autoptr(GError) error = NULL;
	kf_retry retry;

	kf_reply_feed(reply, bytes, size / 2);
	kf_reply_feed(reply, bytes + size / 2, size - size / 2);

	g_autoptr(json_t) whole = kf_reply_finish(reply, &retry, &error);
	g_autoptr(json_t) turn = whole ? kf_reply_turn(model, whole, 1, &error) : NULL;

	g_assert(!turn != !error);
	if (turn)
		send_back(turn);
	if (whole && model->provider->embed_vectors)
		json_decref(model->provider->embed_vectors(whole));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	if (!models[0]) {
		g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
		for (size_t i = 0; i < G_N_ELEMENTS(models); i++)
			models[i] = kf_model_new(specs[i], NULL, NULL);
	}
	for (size_t i = 0; i < G_N_ELEMENTS(models); i++)
		read_as(models[i], (const char *)data, size);
	return 0;
}
