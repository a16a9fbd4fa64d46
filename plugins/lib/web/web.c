#include "lib/web/web.h"

#include "lib/crash/pattern.h"
#include "lib/mbox/archive.h"
#include "lib/mbox/mbox.h"

#define ATTEMPTS 3
#define ATTEMPTS_WHEN_BUSY 8
#define FAILURES_IN_A_ROW 3
#define LONGEST_WAIT 900.0
#define LONGEST_REST 1e6
#define NAP_MICROSECONDS 50000

typedef struct {
	double pause;
	/* In monotonic time. A request waits for the first, and fails before the second. */
	gint64 free_at, rests_until;
	unsigned failures;
	char *last_failure;
} host;

struct kf_web {
	kflow_call *call;
	char *agent;
	double pause;
	GHashTable *hosts;
};

static void free_host(void *data)
{
	host *server = data;

	g_free(server->last_failure);
	g_free(server);
}

kf_web *kf_web_new(kflow_call *call, const char *contact, double pause)
{
	kf_web *web = g_new(kf_web, 1);

	*web = (kf_web){
		.call = call,
		.agent = contact && *contact
				 ? g_strdup_printf("kflow/" KFLOW_VERSION " (%s)", contact)
				 : g_strdup("kflow/" KFLOW_VERSION),
		.pause = CLAMP(pause, 0, LONGEST_WAIT),
		.hosts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_host),
	};
	return web;
}

void kf_web_free(kf_web *web)
{
	g_hash_table_unref(web->hosts);
	g_free(web->agent);
	g_free(web);
}

void kf_page_free(kf_page *page)
{
	if (!page)
		return;
	kflow_release(page->call, page->loan);
	json_decref(page->response);
	g_free(page);
}

const char *kf_page_header(const kf_page *page, const char *name)
{
	return kflow_string(json_object_get(page->response, "Headers"), name, "");
}

json_t *kf_page_json(const kf_page *page, const char *url, GError **error)
{
	json_error_t fault;
	json_t *value = json_loadb(page->body.at, page->body.size, JSON_ALLOW_NUL, &fault);

	if (!value)
		g_set_error(error, KF_WEB_ERROR, KF_WEB_FAILED, "%s: it is not JSON: %s", url,
			    fault.text);
	return value;
}

static host *host_of(kf_web *web, const char *url)
{
	g_autofree char *name = kf_pattern_extract("^((?:[^/]*//)?[^/?#]*)", url);
	host *server = g_hash_table_lookup(web->hosts, name);

	if (!server) {
		server = g_new0(host, 1);
		server->pause = web->pause;
		g_hash_table_insert(web->hosts, g_steal_pointer(&name), server);
	}
	return server;
}

static gint64 in_seconds(double seconds)
{
	return g_get_monotonic_time() + (gint64)(seconds * G_USEC_PER_SEC);
}

static bool is_resting(const host *server)
{
	return g_get_monotonic_time() < server->rests_until;
}

static kf_page *send_once(kf_web *web, host *server, const json_t *request)
{
	for (gint64 left;
	     (left = server->free_at - g_get_monotonic_time()) > 0 && !kflow_cancelled(web->call);)
		g_usleep(MIN(left, NAP_MICROSECONDS));

	json_t *response;
	const kflow_bytes *body = kflow_http(web->call, request, &response);

	server->free_at = in_seconds(server->pause);
	if (!body)
		return NULL;

	kf_page *page = g_new(kf_page, 1);
	*page = (kf_page){ { body->data, body->size },
			   kflow_int(response, "Status", 0),
			   response,
			   web->call,
			   body };
	return page;
}

/* Seconds that a busy server asks for, or 0. syzbot has no header for it, but states its rate. */
static double wait_asked_for(host *server, const kf_page *page)
{
	const char *header = kf_page_header(page, "retry-after");
	kf_groups rate;

	if (kf_date_parse(header))
		return kf_date_parse(header) - (double)g_get_real_time() / G_USEC_PER_SEC;
	if (*header)
		return g_ascii_strtod(header, NULL);
	if (!kf_pattern_match("([1-9]\\d{0,8}) requests? (?:per|in|every) (\\d[\\d.]{0,8}) s",
			      page->body.at, &rate))
		return 0;

	double seconds = g_ascii_strtod(rate.start[2], NULL);
	server->pause =
		CLAMP(seconds / g_ascii_strtod(rate.start[1], NULL), server->pause, LONGEST_WAIT);
	return seconds;
}

/* Returns the last answer, or NULL if there was none. */
static kf_page *send_patiently(kf_web *web, host *server, const json_t *request)
{
	for (int attempt = 1;; attempt++) {
		g_autoptr(kf_page) page = send_once(web, server, request);
		bool is_busy = page && (page->status == 429 || page->status == 503);
		double wait = is_busy ? wait_asked_for(server, page) : 0;

		if (page && page->status < 500 && !is_busy)
			return g_steal_pointer(&page);
		if (wait > LONGEST_WAIT || (!page && attempt == ATTEMPTS))
			server->rests_until = in_seconds(CLAMP(wait, LONGEST_WAIT, LONGEST_REST));
		if (is_resting(server) || attempt >= (is_busy ? ATTEMPTS_WHEN_BUSY : ATTEMPTS) ||
		    kflow_cancelled(web->call))
			return g_steal_pointer(&page);

		if (!(wait > 0))
			wait = MIN(MAX(server->pause, is_busy) * (1 << attempt), LONGEST_WAIT);
		if (is_busy)
			kflow_progress(web->call, "the server is busy; waiting %.0f s", wait);
		server->free_at = in_seconds(MAX(wait, server->pause));
	}
}

static char *describe_failure(kf_web *web, const json_t *request, const kf_page *page)
{
	bool wants_html =
		g_str_equal(text_of(json_object_get(request, "Headers"), "Accept"), "text/html");

	if (!page)
		return g_strdup(kflow_error(web->call));
	if (page->status == 429)
		return g_strdup(
			"the server limits the rate of requests; try later, or raise --pause");
	if (page->status == 401 || page->status == 403 ||
	    (page->status < 300 && !wants_html && kf_is_web_page(page->body.at)))
		return g_strdup_printf("blocked by a check for bots or a login (status %d); "
				       "download or clone it, and give that instead",
				       page->status);
	return page->status >= 300
		       ? g_strdup_printf("the server answered with status %d", page->status)
		       : NULL;
}

static void name_agent(const kf_web *web, json_t *request)
{
	json_t *headers = json_pack("{s:s}", "User-Agent", web->agent);

	json_object_update(headers, json_object_get(request, "Headers"));
	json_object_set_new(request, "Headers", headers);
}

kf_page *kf_web_send(kf_web *web, json_t *request, GError **error)
{
	g_autoptr(json_t) owned = request;
	const char *url = kflow_string(owned, "Url", "");
	host *server = host_of(web, url);

	if (is_resting(server)) {
		g_set_error_literal(error, KF_WEB_ERROR, KF_WEB_FAILED, server->last_failure);
		return NULL;
	}
	name_agent(web, request);

	g_autoptr(kf_page) page = send_patiently(web, server, request);
	if (page && (page->status == 404 || page->status == 410)) {
		server->failures = 0;
		g_set_error(error, KF_WEB_ERROR, KF_WEB_MISSING, "%s: not found", url);
		return NULL;
	}

	g_autofree char *failure = describe_failure(web, request, page);
	if (!failure) {
		server->failures = 0;
		return g_steal_pointer(&page);
	}
	if (++server->failures >= FAILURES_IN_A_ROW && !is_resting(server))
		server->rests_until = in_seconds(LONGEST_WAIT);
	g_free(server->last_failure);
	server->last_failure = g_strdup_printf("%s: %s", url, failure);
	g_set_error_literal(error, KF_WEB_ERROR, KF_WEB_FAILED, server->last_failure);
	return NULL;
}

kf_page *kf_web_get(kf_web *web, const char *url, GError **error)
{
	return kf_web_send(web, json_pack("{s:o}", "Url", kflow_text(url, strlen(url))), error);
}
