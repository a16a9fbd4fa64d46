#include "model/reply.h"

#include "model/provider.h"
#include "model/secrets.h"
#include "model/sse.h"

struct kf_reply {
	const kf_model *model;
	kf_sse sse;
	kf_stream stream;
	size_t events;
	/* At most one of these is set, by the first event that is no good. */
	json_t *complaint;
	char *garbage;
};

static bool is_complaint(const json_t *value)
{
	const json_t *error = json_object_get(value, "error");

	return json_object_size(error) > 0 || json_string_length(error) > 0 ||
	       kf_member_is(value, "type", "error") || kf_member_is(value, "object", "error");
}

static void take_event(kf_reply *reply, json_t *event)
{
	if (reply->complaint || kf_member_is(event, "type", "ping"))
		return;
	reply->events++;
	if (is_complaint(event))
		reply->complaint = json_incref(event);
	else
		reply->model->provider->add_event(&reply->stream, event);
}

static void on_event(void *listener, const GString *data)
{
	kf_reply *reply = listener;

	if (reply->complaint || reply->garbage || kf_is_blank(data->str))
		return;
	if (g_str_has_prefix(data->str, "[DONE]")) {
		reply->stream.ended = true;
		return;
	}

	g_autoptr(json_t) event = kf_wire_parse(data->str, data->len, NULL);

	/* Skipping it would leave a hole in the text that nobody could see. */
	if (json_is_object(event))
		take_event(reply, event);
	else
		reply->garbage = g_strdup(data->str);
}

kf_reply *kf_reply_new(const kf_model *model)
{
	kf_reply *reply = g_new0(kf_reply, 1);

	reply->model = model;
	kf_sse_init(&reply->sse, on_event, reply);
	kf_stream_init(&reply->stream);
	return reply;
}

void kf_reply_free(kf_reply *reply)
{
	kf_sse_clear(&reply->sse);
	kf_stream_clear(&reply->stream);
	json_decref(reply->complaint);
	g_free(reply->garbage);
	g_free(reply);
}

void kf_reply_feed(kf_reply *reply, const char *bytes, size_t size)
{
	kf_sse_feed(&reply->sse, bytes, size);
}

size_t kf_reply_events(const kf_reply *reply)
{
	return reply->events;
}

bool kf_reply_is_decided(const kf_reply *reply)
{
	return reply->stream.ended || reply->complaint || reply->garbage;
}

/* What came outside any event: a plain reply, a list of events, or an error amid a stream. */
static void read_other_text(kf_reply *reply)
{
	const GString *text = reply->sse.other;
	g_autoptr(json_t) value = kf_wire_parse(text->str, text->len, NULL);

	if (json_is_array(value)) {
		kf_json_each(event, value)
			take_event(reply, event);
	} else if (!json_is_object(value)) {
		if (reply->events == 0)
			reply->garbage = g_strdup(text->str);
	} else if (reply->events > 0 || is_complaint(value)) {
		reply->complaint = g_steal_pointer(&value);
	} else {
		json_object_update(reply->stream.reply, value);
		reply->stream.stopped = true;
	}
}

static bool check_whole(kf_reply *reply, kf_retry *retry, GError **error)
{
	const json_t *complaint =
		is_complaint(reply->stream.reply) ? reply->stream.reply : reply->complaint;

	if (complaint) {
		g_autofree char *body = kf_json_dump(complaint);

		return kf_failure_read(reply->model, 0, NULL, body, retry, error);
	}
	if (reply->garbage) {
		g_autofree char *quote = kf_secrets_quote(reply->model, reply->garbage);

		retry->kind = KF_RETRY_DOUBTFUL;
		if (*quote == '<')
			return kf_fail(error, KF_ERROR_FAILED,
				       "the reply is a web page, not JSON: check the base URL");
		return kf_fail(error, KF_ERROR_FAILED, "the reply is malformed JSON: %s", quote);
	}
	if (reply->stream.stopped)
		return true;
	retry->kind = reply->events > 0 ? KF_RETRY_PASSING : KF_RETRY_DOUBTFUL;
	return kf_fail(error, KF_ERROR_FAILED,
		       reply->events > 0 ? "the stream was cut off before its stop reason"
					 : "the reply is empty");
}

json_t *kf_reply_finish(kf_reply *reply, kf_retry *retry, GError **error)
{
	kf_sse_end(&reply->sse);
	if (!reply->complaint && !reply->garbage && !kf_is_blank(reply->sse.other->str))
		read_other_text(reply);
	kf_stream_settle(&reply->stream);
	return check_whole(reply, retry, error) ? json_incref(reply->stream.reply) : NULL;
}

json_t *kf_reply_turn(const kf_model *model, json_t *reply, size_t position, GError **error)
{
	g_auto(kf_turn) turn;

	kf_turn_init(&turn);
	if (!model->provider->read_reply(reply, &turn, error))
		return NULL;

	json_t *result = kf_turn_to_json(&turn, model->provider->name, model->name, position);
	static const char *const said[] = { "raw", "text", "thoughts", "calls", "refusal" };

	for (size_t i = 0; i < G_N_ELEMENTS(said); i++)
		kf_secrets_hide(model, json_object_get(result, said[i]));
	return result;
}
