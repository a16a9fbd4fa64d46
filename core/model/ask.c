#include "model/chat.h"
#include "model/exchange.h"
#include "model/provider.h"
#include "model/reply.h"

static const char *write_request(const kf_model *model, void *chat)
{
	return kf_chat_request(chat, model);
}

static json_t *read_turn(const kf_model *model, json_t *reply, void *chat, GError **error)
{
	return kf_reply_turn(model, reply, kf_chat_position(chat), error);
}

/* A filter in front of the model refuses with an error, which to a flow is the same outcome. */
static json_t *refused_turn(const kf_model *model, const char *reason)
{
	g_auto(kf_turn) turn;

	kf_turn_init(&turn);
	kf_turn_refuse(&turn, NULL, reason);
	return kf_turn_to_json(&turn, model->provider->name, model->name, 0);
}

json_t *kf_model_ask(kf_model *model, kf_chat *chat, const kf_model_observer *observer,
		     GError **error)
{
	const kf_provider *provider = model->provider;
	g_autofree char *path =
		provider->path ? g_strdup(provider->path) : provider->path_for(model);
	g_autoptr(GError) cause = NULL;
	const kf_exchange exchange = {
		.model = model,
		.observer = observer,
		.path = path,
		.write = write_request,
		.read = read_turn,
		.data = chat,
	};
	json_t *turn = kf_exchange_run(&exchange, &cause);

	if (turn)
		return turn;
	if (kf_error_code_of(cause) == KF_ERROR_REFUSED)
		return refused_turn(model, cause->message);
	g_propagate_error(error, g_steal_pointer(&cause));
	return NULL;
}
