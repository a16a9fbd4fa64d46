#include "mcp/connection.h"

#include <string.h>

#include "base/duration.h"
#include "base/task.h"
#include "base/text.h"
#include "mcp/link.h"
#include "mcp/program.h"

/* Between two responses. Many a server prints a banner or a stray log line where it must not. */
#define STRAY_LINE_LIMIT 100
#define PROGRESS_WIDTH 200
#define PROGRESS_INTERVAL (G_USEC_PER_SEC / 10)

struct kf_mcp_connection {
	kf_mcp_program *program;
	kf_mcp_link *link;
	json_int_t last_id;
	GQueue pending;
	kf_waiters waiters;
	unsigned stray_lines;
	const char *offence; /* why it is no longer believed */
};

struct pending {
	json_t *id, *response;
	const kf_mcp_progress *progress;
	gint64 next_progress;
};

static struct pending *find_pending(const kf_mcp_connection *connection, const json_t *id)
{
	for (GList *link = connection->pending.head; link; link = link->next)
		if (json_equal(((struct pending *)link->data)->id, id))
			return link->data;
	return NULL;
}

static void take_response(kf_mcp_connection *connection, json_t *response)
{
	const json_t *id = kf_mcp_id_of(response);
	struct pending *pending = find_pending(connection, id);

	/* It could not read a request. That says which only if there is just one. */
	if (!id && connection->pending.length == 1 && json_object_get(response, "error"))
		pending = connection->pending.head->data;
	if (!pending || pending->response)
		return;
	pending->response = json_incref(response);
	connection->stray_lines = 0;
	kf_waiters_wake(&connection->waiters);
}

static void take_progress(const kf_mcp_connection *connection, const json_t *params)
{
	struct pending *pending =
		find_pending(connection, json_object_get(params, "progressToken"));
	const char *message = kf_json_string(params, "message");

	if (!pending || !pending->progress || !message ||
	    g_get_monotonic_time() < pending->next_progress)
		return;

	g_autofree char *line = kf_text_excerpt(message, PROGRESS_WIDTH);
	pending->next_progress = g_get_monotonic_time() + PROGRESS_INTERVAL;
	pending->progress->report(pending->progress->data, line);
}

/* kflow declares no capabilities, but a server that asks anyway must not be left waiting. */
static json_t *answer(const json_t *request)
{
	const json_t *id = kf_mcp_id_of(request);

	if (kf_mcp_is_method(request, "ping"))
		return kf_mcp_result(id, json_object());
	if (kf_mcp_is_method(request, "roots/list"))
		return kf_mcp_result(id, json_pack("{s:[]}", "roots"));
	return kf_mcp_error(id, KF_MCP_UNKNOWN_METHOD, "kflow does not offer %s",
			    kf_json_string(request, "method"));
}

static void take_stray_line(kf_mcp_connection *connection, const GString *line)
{
	kf_mcp_program_note(connection->program, line);
	if (g_str_has_prefix(line->str, "{") && strstr(line->str, "\"jsonrpc\""))
		connection->offence = "sent a malformed message";
	else if (++connection->stray_lines > STRAY_LINE_LIMIT)
		connection->offence = "keeps printing what is not JSON-RPC";
}

static void take_line(kf_mcp_connection *connection, GString *line)
{
	kf_mcp_program_hide_keys(connection->program, line);

	g_autoptr(json_t) message = kf_mcp_parse(line, NULL);
	switch (kf_mcp_kind_of(message)) {
	case KF_MCP_RESPONSE:
		take_response(connection, message);
		break;
	case KF_MCP_REQUEST:
		kf_mcp_link_send(connection->link, answer(message));
		break;
	case KF_MCP_NOTIFICATION:
		if (kf_mcp_is_method(message, "notifications/progress"))
			take_progress(connection, json_object_get(message, "params"));
		break;
	case KF_MCP_INVALID:
		take_stray_line(connection, line);
		break;
	}
}

static void on_change(void *data)
{
	kf_mcp_connection *connection = data;

	if (!kf_mcp_connection_is_sound(connection))
		kf_waiters_wake(&connection->waiters);
}

static void on_line(void *data, GString *line)
{
	kf_mcp_connection *connection = data;

	if (connection->offence)
		return;
	if (line)
		take_line(connection, line);
	else
		connection->offence = "sent a line of more than 64 MiB";
	on_change(connection);
}
G_STATIC_ASSERT(KF_MCP_LINE_LIMIT == 64 << 20);

kf_mcp_connection *kf_mcp_connection_new(const json_t *settings, GError **error)
{
	int from, to;
	kf_mcp_program *program = kf_mcp_program_start(settings, &from, &to, error);

	if (!program)
		return NULL;

	kf_mcp_connection *connection = g_rc_box_new0(kf_mcp_connection);
	connection->program = program;
	connection->link =
		kf_mcp_link_new(from, to, &(kf_mcp_listener){ on_line, on_change, connection });
	return connection;
}

kf_mcp_connection *kf_mcp_connection_ref(kf_mcp_connection *connection)
{
	return g_rc_box_acquire(connection);
}

static void connection_clear(void *data)
{
	kf_mcp_connection *connection = data;

	g_clear_pointer(&connection->link, kf_mcp_link_free);
	kf_mcp_program_free(connection->program);
}

void kf_mcp_connection_unref(kf_mcp_connection *connection)
{
	g_rc_box_release_full(connection, connection_clear);
}

void kf_mcp_connection_close(kf_mcp_connection *connection)
{
	g_clear_pointer(&connection->link, kf_mcp_link_free);
	kf_mcp_program_dismiss(connection->program);
	kf_mcp_connection_unref(connection);
}

bool kf_mcp_connection_is_sound(const kf_mcp_connection *connection)
{
	return !connection->offence && kf_mcp_link_can_hear(connection->link) &&
	       kf_mcp_link_can_send(connection->link);
}

void kf_mcp_notify(kf_mcp_connection *connection, const char *method, json_t *params)
{
	kf_mcp_link_send(connection->link, kf_mcp_request(NULL, method, params));
}

static char *describe_silence(kf_mcp_connection *connection, double seconds)
{
	if (connection->offence)
		return g_strdup(connection->offence);
	if (!kf_mcp_connection_is_sound(connection))
		return kf_mcp_program_fate(connection->program) ?: g_strdup("hung up");

	g_autofree char *time = kf_duration_format(seconds * G_USEC_PER_SEC);
	return g_strdup_printf("timed out after %s", time);
}

static void fail_unanswered(kf_mcp_connection *connection, double seconds, GError **error)
{
	if (!kf_task_check(error))
		return;

	bool is_late = kf_mcp_connection_is_sound(connection);
	g_autofree char *what = describe_silence(connection, seconds);
	g_autofree char *words = kf_mcp_program_last_words(connection->program);
	kf_fail(error, is_late ? KF_ERROR_TIMEOUT : KF_ERROR_CRASHED, "it %s%s%s", what,
		*words ? ", and last printed:\n" : "", words);
}

json_t *kf_mcp_ask(kf_mcp_connection *connection, const kf_mcp_question *question, GError **error)
{
	g_autoptr(json_t) id = json_integer(++connection->last_id);
	struct pending pending = { .id = id, .progress = question->progress };
	gint64 deadline = kf_deadline_in(question->seconds);

	if (question->progress)
		json_object_update_new(json_object_get(question->params, "_meta"),
				       json_pack("{s:O}", "progressToken", id));
	g_queue_push_tail(&connection->pending, &pending);
	kf_mcp_link_send(connection->link, kf_mcp_request(id, question->method, question->params));
	while (!pending.response && kf_mcp_connection_is_sound(connection) &&
	       kf_waiters_wait(&connection->waiters, deadline, NULL))
		;
	g_queue_remove(&connection->pending, &pending);
	if (pending.response)
		return pending.response;

	if (question->is_cancellable && kf_mcp_connection_is_sound(connection))
		kf_mcp_notify(connection, "notifications/cancelled",
			      json_pack("{s:O}", "requestId", id));
	fail_unanswered(connection, question->seconds, error);
	return NULL;
}
