#include "model/http.h"

#include <arpa/inet.h>
#include <glib-unix.h>

#include "base/task.h"
#include "model/libcurl.h"

#define CONNECT_SECONDS 10L
#define IDLE_CONNECTIONS 512L

struct transfer {
	kf_http public;
	CURL *easy;
	struct curl_slist *headers;
	kf_task *task;
	size_t received, limit;
	bool has_news;
	CURLcode result;
	char cause[CURL_ERROR_SIZE];
};

static const kf_libcurl *curl;
static CURLM *multi;
static GSource *timer;

static void announce(struct transfer *transfer)
{
	transfer->has_news = true;
	kf_task_wake(transfer->task);
}

static void advance(curl_socket_t socket, int events)
{
	int count;

	curl->multi_socket_action(multi, socket, events, &count);
	for (CURLMsg *message; (message = curl->multi_info_read(multi, &count));) {
		struct transfer *transfer;

		curl->easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &transfer);
		transfer->result = message->data.result;
		transfer->public.ended = true;
		announce(transfer);
	}
}

static gboolean on_socket_ready(int socket, GIOCondition events, G_GNUC_UNUSED void *data)
{
	advance(socket, (events & (G_IO_IN | G_IO_HUP) ? CURL_CSELECT_IN : 0) |
				(events & G_IO_OUT ? CURL_CSELECT_OUT : 0) |
				(events & G_IO_ERR ? CURL_CSELECT_ERR : 0));
	return G_SOURCE_CONTINUE;
}

static int watch_socket(G_GNUC_UNUSED CURL *easy, curl_socket_t socket, int what,
			G_GNUC_UNUSED void *data, void *old_watch)
{
	if (old_watch)
		g_source_remove(GPOINTER_TO_UINT(old_watch));
	if (what == CURL_POLL_REMOVE)
		return 0;

	GIOCondition events = (what & CURL_POLL_IN ? G_IO_IN : 0) |
			      (what & CURL_POLL_OUT ? G_IO_OUT : 0) | G_IO_HUP | G_IO_ERR;
	guint watch = g_unix_fd_add(socket, events, on_socket_ready, NULL);

	curl->multi_assign(multi, socket, GUINT_TO_POINTER(watch));
	return 0;
}

static gboolean on_timer(GSource *source, G_GNUC_UNUSED GSourceFunc callback,
			 G_GNUC_UNUSED void *data)
{
	g_source_set_ready_time(source, -1);
	advance(CURL_SOCKET_TIMEOUT, 0);
	return G_SOURCE_CONTINUE;
}

static int set_timer(G_GNUC_UNUSED CURLM *owner, long milliseconds, G_GNUC_UNUSED void *data)
{
	g_source_set_ready_time(timer,
				milliseconds < 0 ? -1 : kf_deadline_in(milliseconds / 1000.0));
	return 0;
}

static bool start_curl(GError **error)
{
	static GSourceFuncs timer_funcs = { .dispatch = on_timer };

	curl = kf_libcurl_get(error);
	if (!curl)
		return false;
	timer = g_source_new(&timer_funcs, sizeof(GSource));
	g_source_attach(timer, NULL);
	multi = curl->multi_init();
	curl->multi_setopt(multi, CURLMOPT_SOCKETFUNCTION, watch_socket);
	curl->multi_setopt(multi, CURLMOPT_TIMERFUNCTION, set_timer);
	curl->multi_setopt(multi, CURLMOPT_MAXCONNECTS, IDLE_CONNECTIONS);
	return true;
}

static size_t on_header(char *bytes, G_GNUC_UNUSED size_t one, size_t size, void *data)
{
	struct transfer *transfer = data;
	g_autofree char *line = g_utf8_make_valid(bytes, size);
	char *colon = strchr(line, ':');

	if (g_str_has_prefix(line, "HTTP/")) {
		curl->easy_getinfo(transfer->easy, CURLINFO_RESPONSE_CODE,
				   &transfer->public.status);
		json_object_clear(transfer->public.headers);
	} else if (colon) {
		g_autofree char *name = g_ascii_strdown(line, colon - line);

		json_object_set_new(transfer->public.headers, name,
				    json_string(g_strstrip(colon + 1)));
	}
	transfer->received += size;
	return transfer->received <= transfer->limit ? size : 0;
}

static size_t on_body(char *bytes, G_GNUC_UNUSED size_t one, size_t size, void *data)
{
	struct transfer *transfer = data;

	transfer->received += size;
	if (transfer->received > transfer->limit)
		return 0;
	g_string_append_len(transfer->public.body, bytes, size);
	announce(transfer);
	return size;
}

static bool is_loopback(const char *host)
{
	struct in_addr address;

	if (inet_pton(AF_INET, host, &address) == 1)
		return ntohl(address.s_addr) >> 24 == IN_LOOPBACKNET || !address.s_addr;
	return g_ascii_strcasecmp(host, "localhost") == 0 || g_str_equal(host, "::1");
}

/* libcurl reads the proxy variables itself, but for HTTP_PROXY in capitals. */
static void choose_proxy(CURL *easy, const char *url)
{
	g_autofree char *scheme = NULL;
	g_autofree char *host = NULL;

	if (!g_uri_split_network(url, G_URI_FLAGS_PARSE_RELAXED, &scheme, &host, NULL, NULL))
		return;
	if (is_loopback(host))
		curl->easy_setopt(easy, CURLOPT_NOPROXY, host);
	else if (g_str_equal(scheme, "http") && !g_getenv("http_proxy"))
		curl->easy_setopt(easy, CURLOPT_PROXY, g_getenv("HTTP_PROXY"));
}

static void set_policy(CURL *easy)
{
	curl->easy_setopt(easy, CURLOPT_USERAGENT, "kflow/" KFLOW_VERSION);
	curl->easy_setopt(easy, CURLOPT_ACCEPT_ENCODING, "");
	curl->easy_setopt(easy, CURLOPT_CONNECTTIMEOUT, CONNECT_SECONDS);
	/* A model may think for longer than a router remembers a quiet connection. */
	curl->easy_setopt(easy, CURLOPT_TCP_KEEPALIVE, 1L);
	if (g_getenv("SSL_CERT_FILE"))
		curl->easy_setopt(easy, CURLOPT_CAINFO, g_getenv("SSL_CERT_FILE"));
#if CURL_AT_LEAST_VERSION(7, 87, 0)
	curl->easy_setopt(easy, CURLOPT_PROTOCOLS_STR, "http,https");
	/* Or else abandoning a transfer blocks every task until its name lookup has ended. */
	curl->easy_setopt(easy, CURLOPT_QUICK_EXIT, 1L);
#else
	curl->easy_setopt(easy, CURLOPT_PROTOCOLS, (long)(CURLPROTO_HTTP | CURLPROTO_HTTPS));
#endif
}

static void add_header(struct transfer *transfer, const char *header)
{
	transfer->headers = curl->slist_append(transfer->headers, header);
}

static void set_request(struct transfer *transfer, const kf_http_request *request)
{
	CURL *easy = transfer->easy;

	curl->easy_setopt(easy, CURLOPT_URL, request->url);
	curl->easy_setopt(easy, CURLOPT_FOLLOWLOCATION, (long)(request->redirects > 0));
	curl->easy_setopt(easy, CURLOPT_MAXREDIRS, request->redirects);
	if (request->body) {
		curl->easy_setopt(easy, CURLOPT_POSTFIELDS, request->body);
		if (*request->body)
			add_header(transfer, "Content-Type: application/json");
		add_header(transfer, "Expect:");
	}
	for (char *const *header = request->headers; header && *header; header++)
		add_header(transfer, *header);
	curl->easy_setopt(easy, CURLOPT_HTTPHEADER, transfer->headers);
}

kf_http *kf_http_start(const kf_http_request *request, GError **error)
{
	if (!curl && !start_curl(error))
		return NULL;

	struct transfer *transfer = g_new0(struct transfer, 1);

	transfer->public.headers = json_object();
	transfer->public.body = g_string_new(NULL);
	transfer->task = kf_task_self();
	transfer->limit = request->limit;

	CURL *easy = transfer->easy = curl->easy_init();

	set_policy(easy);
	set_request(transfer, request);
	choose_proxy(easy, request->url);
	curl->easy_setopt(easy, CURLOPT_PRIVATE, transfer);
	curl->easy_setopt(easy, CURLOPT_ERRORBUFFER, transfer->cause);
	curl->easy_setopt(easy, CURLOPT_HEADERFUNCTION, on_header);
	curl->easy_setopt(easy, CURLOPT_HEADERDATA, transfer);
	curl->easy_setopt(easy, CURLOPT_WRITEFUNCTION, on_body);
	curl->easy_setopt(easy, CURLOPT_WRITEDATA, transfer);
	curl->multi_add_handle(multi, easy);
	return &transfer->public;
}

void kf_http_free(kf_http *http)
{
	struct transfer *transfer = (struct transfer *)http;

	curl->multi_remove_handle(multi, transfer->easy);
	curl->easy_cleanup(transfer->easy);
	curl->slist_free_all(transfer->headers);
	json_decref(http->headers);
	if (http->body)
		g_string_free(http->body, true);
	g_free(transfer);
}

static kf_http_fault fault_of(CURLcode result)
{
	switch (result) {
	case CURLE_COULDNT_RESOLVE_PROXY:
	case CURLE_COULDNT_RESOLVE_HOST:
	case CURLE_COULDNT_CONNECT:
	case CURLE_SSL_CONNECT_ERROR:
	case CURLE_OPERATION_TIMEDOUT:
	case CURLE_PROXY:
		return KF_HTTP_UNREACHABLE;
	case CURLE_UNSUPPORTED_PROTOCOL:
	case CURLE_URL_MALFORMAT:
	case CURLE_TOO_MANY_REDIRECTS:
	case CURLE_PEER_FAILED_VERIFICATION:
	case CURLE_SSL_CACERT_BADFILE:
		return KF_HTTP_HOPELESS;
	default:
		return KF_HTTP_BROKEN;
	}
}

static bool fail(struct transfer *transfer, GError **error)
{
	kf_http *http = &transfer->public;
	const char *cause =
		*transfer->cause ? transfer->cause : curl->easy_strerror(transfer->result);
	long tunnel_status = 0;

	if (transfer->received > transfer->limit) {
		http->fault = KF_HTTP_HOPELESS;
		return kf_fail(error, KF_ERROR_FAILED, "the response is larger than %zu MiB",
			       transfer->limit >> 20);
	}
	curl->easy_getinfo(transfer->easy, CURLINFO_HTTP_CONNECTCODE, &tunnel_status);
	http->fault = tunnel_status >= 300 ? KF_HTTP_UNREACHABLE : fault_of(transfer->result);
	return kf_fail(error, KF_ERROR_FAILED, "%s: %s",
		       http->fault == KF_HTTP_UNREACHABLE ? "cannot reach the server"
		       : http->fault == KF_HTTP_BROKEN    ? "the connection broke"
							  : "the request failed",
		       cause);
}

bool kf_http_wait(kf_http *http, gint64 deadline, GError **error)
{
	struct transfer *transfer = (struct transfer *)http;

	while (!transfer->has_news && !http->ended)
		if (!kf_task_wait(deadline, error))
			return false;
	transfer->has_news = false;
	return transfer->result == CURLE_OK || fail(transfer, error);
}

double kf_http_seconds_until(const char *date)
{
	time_t then = curl && date ? curl->getdate(date, NULL) : -1;

	return then < 0 ? 0 : difftime(then, time(NULL));
}
