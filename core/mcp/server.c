#include "mcp/server.h"

#include "base/task.h"
#include "mcp/link.h"
#include "mcp/methods.h"

#define RUNNING_LIMIT 256
#define WAITING_LIMIT 10000
/* Once input has ended. A client that has sent its last request may still want the answers. */
#define GRACE_SECONDS 5

struct server {
	kf_mcp_dialogue dialogue;
	kf_task *task;
	GQueue waiting, running; /* of struct request */
};

struct request {
	struct server *server;
	json_t *message;
	kf_task *task;
	bool is_withdrawn;
};

static void request_free(void *data)
{
	struct request *request = data;

	json_decref(request->message);
	g_free(request);
}

static void withdraw(GQueue *requests, const json_t *id)
{
	for (GList *link = requests->head; link; link = link->next) {
		struct request *request = link->data;

		if (!json_equal(kf_mcp_id_of(request->message), id))
			continue;
		request->is_withdrawn = true;
		if (request->task)
			kf_task_cancel(request->task);
	}
}

static void take_notification(struct server *server, const json_t *message)
{
	const json_t *id = json_object_get(json_object_get(message, "params"), "requestId");

	if (!kf_mcp_is_method(message, "notifications/cancelled"))
		return;
	withdraw(&server->waiting, id);
	withdraw(&server->running, id);
}

/* Returns the response, unless that takes a task. */
static json_t *take_request(struct server *server, json_t *message)
{
	json_t *response = kf_mcp_answer_at_once(&server->dialogue, message);

	if (response)
		return response;
	if (server->waiting.length >= WAITING_LIMIT)
		return kf_mcp_error(kf_mcp_id_of(message), KF_MCP_INTERNAL_ERROR,
				    "%d requests are waiting; send more once they are answered",
				    WAITING_LIMIT);

	struct request *request = g_new0(struct request, 1);
	request->server = server;
	request->message = json_incref(message);
	g_queue_push_tail(&server->waiting, request);
	kf_task_wake(server->task);
	return NULL;
}

static json_t *take_line(struct server *server, const GString *line)
{
	if (!line)
		return kf_mcp_error(NULL, KF_MCP_INVALID_REQUEST, "a message must be under %d MiB",
				    KF_MCP_LINE_LIMIT >> 20);

	g_autoptr(GError) error = NULL;
	g_autoptr(json_t) message = kf_mcp_parse(line, &error);
	if (!message)
		return kf_mcp_error(NULL, KF_MCP_PARSE_ERROR, "%s", error->message);

	switch (kf_mcp_kind_of(message)) {
	case KF_MCP_REQUEST:
		return take_request(server, message);
	case KF_MCP_NOTIFICATION:
		take_notification(server, message);
		return NULL;
	case KF_MCP_RESPONSE:
		return NULL;
	default:
		return kf_mcp_error(kf_mcp_id_of(message), KF_MCP_INVALID_REQUEST,
				    "a request is one object with \"jsonrpc\": \"2.0\", a method, "
				    "and a string or an integer as its id");
	}
}

static void on_line(void *data, GString *line)
{
	struct server *server = data;
	json_t *response = take_line(server, line);

	if (response)
		kf_mcp_link_send(server->dialogue.link, response);
}

static void on_change(void *data)
{
	kf_task_wake(((struct server *)data)->task);
}

static void run_request(void *data)
{
	const struct request *request = data;

	if (request->is_withdrawn)
		return;

	const kf_mcp_dialogue *dialogue = &request->server->dialogue;
	g_autoptr(json_t) response = kf_mcp_answer(dialogue, request->message);
	if (!request->is_withdrawn)
		kf_mcp_link_send(dialogue->link, g_steal_pointer(&response));
}

static void join_request(struct server *server, GList *link)
{
	struct request *request = link->data;

	kf_task_join(request->task);
	g_queue_delete_link(&server->running, link);
	request_free(request);
}

static void tend_requests(struct server *server)
{
	for (GList *link = server->running.head, *next; link; link = next) {
		next = link->next;
		if (kf_task_has_ended(((struct request *)link->data)->task))
			join_request(server, link);
	}
	while (server->waiting.length && server->running.length < RUNNING_LIMIT) {
		struct request *request = g_queue_pop_head(&server->waiting);

		request->task = kf_task_start(run_request, request);
		g_queue_push_tail(&server->running, request);
	}
}

static void serve_requests(struct server *server)
{
	const kf_mcp_link *link = server->dialogue.link;
	gint64 deadline = KF_NEVER;

	while (kf_task_wait(deadline, NULL) && kf_mcp_link_can_send(link)) {
		tend_requests(server);
		if (kf_mcp_link_can_hear(link))
			continue;
		if (!server->running.length)
			break;
		deadline = MIN(deadline, kf_deadline_in(GRACE_SECONDS));
	}
}

static void stop_requests(struct server *server)
{
	for (GList *link = server->running.head; link; link = link->next)
		kf_task_cancel(((struct request *)link->data)->task);
	while (server->running.head)
		join_request(server, server->running.head);
}

bool kf_mcp_serve(int in, int out, const kf_mcp_offer *offer, GError **error)
{
	struct server server = { .dialogue.offer = offer, .task = kf_task_self() };
	kf_mcp_link *link =
		kf_mcp_link_new(in, out, &(kf_mcp_listener){ on_line, on_change, &server });

	server.dialogue.link = link;
	serve_requests(&server);
	stop_requests(&server);
	while (kf_mcp_link_is_sending(link) && kf_task_wait(KF_NEVER, NULL))
		;
	kf_mcp_link_free(link);
	g_queue_clear_full(&server.waiting, request_free);
	return kf_task_check(error);
}
