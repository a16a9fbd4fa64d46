/*
 * kflow-serve ADDRESS PORT: the program that `kflow serve` becomes. One thread answers all
 * requests, and is the only one to touch the store.
 */
#include <locale.h>
#include <microhttpd.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "viewer/page.h"
#include "viewer/server/api.h"
#include "viewer/server/listener.h"

#define IDLE_SECONDS 60
#define PLAIN_TEXT "text/plain; charset=utf-8"
/* For all but the page: even if a browser took it for HTML, it could do nothing. */
#define DATA_POLICY "default-src 'none'; frame-ancestors 'none'; sandbox"

struct server {
	const kf_listener *listener;
	kf_store *store;
	GBytes *page;
	const char *page_policy;
};

static enum MHD_Result respond(struct MHD_Connection *connection, unsigned status, GBytes *body,
			       const char *type, const char *policy)
{
	const char *const headers[][2] = {
		{ "Content-Type", type },
		{ "Content-Security-Policy", policy },
		{ "X-Content-Type-Options", "nosniff" },
		{ "Cross-Origin-Resource-Policy", "same-origin" },
		{ "Referrer-Policy", "no-referrer" },
		{ "Cache-Control", "no-store" },
		{ "Allow", "GET, HEAD" },
	};
	struct MHD_Response *response = MHD_create_response_from_buffer(
		g_bytes_get_size(body), (void *)g_bytes_get_data(body, NULL),
		MHD_RESPMEM_MUST_COPY);

	if (!response)
		return MHD_NO;
	for (size_t i = 0; i < G_N_ELEMENTS(headers); i++)
		MHD_add_response_header(response, headers[i][0], headers[i][1]);

	enum MHD_Result result = MHD_queue_response(connection, status, response);
	MHD_destroy_response(response);
	return result;
}

static enum MHD_Result refuse(struct MHD_Connection *connection, unsigned status, const char *why)
{
	g_autoptr(GBytes) body = g_bytes_new(why, strlen(why));

	return respond(connection, status, body, PLAIN_TEXT, DATA_POLICY);
}

static enum MHD_Result add_parameter(void *query, G_GNUC_UNUSED enum MHD_ValueKind kind,
				     const char *name, const char *value)
{
	if (value && *value)
		json_object_set_new(query, name, kf_json_text(value, -1));
	return MHD_YES;
}

static enum MHD_Result answer(const struct server *server, struct MHD_Connection *connection,
			      const char *path)
{
	g_autoptr(json_t) query = json_object();
	g_autoptr(GError) error = NULL;
	const char *type;

	if (g_str_equal(path, "/"))
		return respond(connection, MHD_HTTP_OK, server->page, "text/html; charset=utf-8",
			       server->page_policy);

	MHD_get_connection_values(connection, MHD_GET_ARGUMENT_KIND, add_parameter, query);
	g_autoptr(GBytes) body = kf_api_get(server->store, path, query, &type, &error);
	if (body)
		return respond(connection, MHD_HTTP_OK, body, type, DATA_POLICY);
	return refuse(connection,
		      kf_error_code_of(error) == KF_ERROR_INPUT ? MHD_HTTP_NOT_FOUND
								: MHD_HTTP_INTERNAL_SERVER_ERROR,
		      error->message);
}

static enum MHD_Result handle(void *data, struct MHD_Connection *connection, const char *path,
			      const char *method, G_GNUC_UNUSED const char *version,
			      G_GNUC_UNUSED const char *upload, size_t *upload_size, void **state)
{
	const struct server *server = data;

	if (!kf_listener_is_named(server->listener,
				  MHD_lookup_connection_value(connection, MHD_HEADER_KIND, "Host")))
		return refuse(connection, MHD_HTTP_FORBIDDEN,
			      "kflow does not go by that host name; use the URL that it printed");
	if (!g_str_equal(method, "GET") && !g_str_equal(method, "HEAD"))
		return refuse(connection, MHD_HTTP_METHOD_NOT_ALLOWED, "kflow serve is read-only");

	/* An answer before the request's end would close the connection. */
	if (!*state || *upload_size) {
		*state = data;
		*upload_size = 0;
		return MHD_YES;
	}
	return answer(server, connection, path);
}

static bool run_until_signalled(struct server *server, int socket, GError **error)
{
	sigset_t stops;
	int received;

	sigemptyset(&stops);
	sigaddset(&stops, SIGINT);
	sigaddset(&stops, SIGTERM);
	pthread_sigmask(SIG_BLOCK, &stops, NULL);

	struct MHD_Daemon *daemon =
		MHD_start_daemon(MHD_USE_AUTO_INTERNAL_THREAD | MHD_USE_ITC, 0, NULL, NULL, handle,
				 server, MHD_OPTION_LISTEN_SOCKET, socket,
				 MHD_OPTION_CONNECTION_TIMEOUT, IDLE_SECONDS, MHD_OPTION_END);
	if (!daemon)
		return kf_fail_errno(error, "cannot start the server");

	if (!server->listener->is_loopback)
		kf_warn("anyone who can reach this address can read all runs");
	puts(server->listener->url);
	fflush(stdout);
	sigwait(&stops, &received);
	MHD_stop_daemon(daemon);
	return true;
}

static bool serve(const char *address, const char *port, GError **error)
{
	g_auto(kf_listener) listener = { .fd = -1 };
	g_autoptr(kf_viewer_page) page = NULL;
	g_autoptr(kf_store) store = NULL;

	if (!kf_listener_open(&listener, address, port, error) ||
	    !(page = kf_viewer_page_load(error)) || !(store = kf_store_open(error)))
		return false;

	g_autofree char *text = g_strconcat(page->head, page->body, NULL);
	g_autofree char *policy = g_strconcat(page->policy, "; frame-ancestors 'none'", NULL);
	g_autoptr(GBytes) bytes = g_bytes_new_static(text, strlen(text));
	struct server server = { &listener, store, bytes, policy };

	return run_until_signalled(&server, g_steal_fd(&listener.fd), error);
}

int main(int argc, char **argv)
{
	g_autoptr(GError) error = NULL;

	setlocale(LC_CTYPE, "C.UTF-8");
	if (argc != 3)
		kf_fail(&error, KF_ERROR_INPUT, "this program is started by 'kflow serve'");
	else if (serve(argv[1], argv[2], &error))
		return 0;
	kf_warn("%s", error->message);
	return kf_error_code_of(error) == KF_ERROR_INPUT ? 2 : 1;
}
