/* The functions of plugin.h that kflow carries out. core/engine/services/ has the other half. */
#include "plugin/protocol.h"
#include "plugin/worker/call.h"

static bool exchange(const json_t *question, GBytes *bytes, kf_message *answer, GError **error)
{
	static GMutex channel;
	g_autoptr(GMutexLocker) locked G_GNUC_UNUSED = g_mutex_locker_new(&channel);

	return kf_channel_send(KF_WORKER_CHANNEL, question, bytes, KF_NEVER, error) &&
	       kf_channel_receive(KF_WORKER_CHANNEL, answer, KF_NEVER, error);
}

bool kf_ask(const char *service, json_t *request, GBytes *bytes, kf_message *reply, GError **error)
{
	g_autoptr(json_t) question =
		json_pack("{s:s, s:o}", "service", service, "request", request);
	g_auto(kf_message) answer = {};

	if (!question)
		return kf_fail(error, KF_ERROR_MISTAKE,
			       "an argument for '%s' is missing or is not UTF-8", service);
	if (!exchange(question, bytes, &answer, error))
		return kf_fail_as(error, KF_ERROR_FAILED);
	if (!kf_message_check(answer.json, error))
		return false;
	if (reply) {
		reply->json = json_incref(json_object_get(answer.json, "reply"));
		reply->bytes = g_steal_pointer(&answer.bytes);
	}
	return true;
}

static bool ask(kflow_call *call, const char *service, json_t *request, GBytes *bytes,
		kf_message *reply)
{
	GError *error = NULL;

	return kf_ask(service, request, bytes, reply, &error) || kf_call_fail(call, error);
}

bool kf_call_ask(kflow_call *call, const char *service, json_t *request, const void *data,
		 size_t size)
{
	g_autoptr(GBytes) bytes = g_bytes_new_static(data, size);

	return ask(call, service, request, bytes, NULL);
}

json_t *kf_call_ask_json(kflow_call *call, const char *service, json_t *request)
{
	g_auto(kf_message) reply = {};

	return ask(call, service, request, NULL, &reply) ? g_steal_pointer(&reply.json) : NULL;
}

const kflow_bytes *kf_call_ask_bytes(kflow_call *call, const char *service, json_t *request)
{
	g_auto(kf_message) reply = {};

	if (!ask(call, service, request, NULL, &reply))
		return NULL;
	return kf_call_lend(call, g_steal_pointer(&reply.bytes));
}

void kflow_progress(G_GNUC_UNUSED kflow_call *call, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	g_autofree char *line = g_strdup_vprintf(format, args);
	va_end(args);
	kf_ask("progress", json_pack("{s:o}", "line", kf_json_text(line, -1)), NULL, NULL, NULL);
}

bool kflow_attach(kflow_call *call, const char *name, const void *data, size_t size)
{
	return kf_call_ask(call, "attach", json_pack("{s:s}", "name", name), data, size);
}

json_t *kflow_sandbox_run(kflow_call *call, const json_t *request)
{
	json_t *reply = kf_call_ask_json(call, "sandbox", json_incref((json_t *)request));

	/* The command's changes may have been taken back. */
	kf_trees_expire();
	return reply;
}

json_t *kflow_vm_run(kflow_call *call, const json_t *request)
{
	return kf_call_ask_json(call, "vm", json_incref((json_t *)request));
}

bool kflow_call_in_background(kflow_call *call, const char *tool, kflow_side side)
{
	return ask(call, "background", json_pack("{s:s, s:i}", "tool", tool, "side", side), NULL,
		   NULL);
}

bool kflow_call_for_batch(G_GNUC_UNUSED kflow_call *call, const char *tool, kflow_side side)
{
	g_auto(kf_message) reply = {};

	return kf_ask("for-batch", json_pack("{s:s, s:i}", "tool", tool, "side", side), NULL,
		      &reply, NULL);
}

const kflow_bytes *kflow_http(kflow_call *call, const json_t *request, json_t **response)
{
	g_auto(kf_message) reply = {};
	bool answered = ask(call, "fetch", json_incref((json_t *)request), NULL, &reply);

	*response = g_steal_pointer(&reply.json);
	return answered ? kf_call_lend(call, g_steal_pointer(&reply.bytes)) : NULL;
}

const kflow_bytes *kflow_fetch(kflow_call *call, const char *url, int *status)
{
	g_autoptr(json_t) request = json_pack("{s:s}", "Url", url);
	g_autoptr(json_t) response = NULL;
	const kflow_bytes *body = kflow_http(call, request, &response);

	if (status)
		*status = kf_json_int(response, "Status");
	return body;
}

json_t *kflow_embed(kflow_call *call, const json_t *texts)
{
	g_autoptr(json_t) reply =
		kf_call_ask_json(call, "embed", json_pack("{s:O}", "texts", (json_t *)texts));

	return json_incref(json_object_get(reply, "vectors"));
}
