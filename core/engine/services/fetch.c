/* kflow_fetch() and kflow_http(). */
#include <kflow/plugin.h>

#include "engine/service.h"
#include "model/http.h"

#define SIZE_LIMIT (256 << 20)
#define REDIRECT_LIMIT 10
/* Time in a service is not held against the plugin, so the service has limits of its own. */
#define SILENCE_SECONDS 120
#define TOTAL_SECONDS 1800

static bool is_web_address(const char *url)
{
	const char *scheme = url ? g_uri_peek_scheme(url) : NULL;

	return g_strcmp0(scheme, "http") == 0 || g_strcmp0(scheme, "https") == 0;
}

static char **header_lines(const json_t *headers, GError **error)
{
	g_autoptr(GStrvBuilder) lines = g_strv_builder_new();

	kf_json_each_member(value, headers) {
		const char *name = kf_json_key(value), *text = json_string_value(value);

		if (!*name || name[strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-")] ||
		    !text || strpbrk(text, "\r\n")) {
			kf_fail(error, KF_ERROR_MISTAKE,
				"a header must be a name and one line of text");
			return NULL;
		}

		g_autofree char *line = g_strconcat(name, ": ", text, NULL);
		g_strv_builder_add(lines, line);
	}
	return g_strv_builder_end(lines);
}

static bool fetch(kf_host *host, G_GNUC_UNUSED kf_call *call, const kf_message *request,
		  kf_message *reply, GError **error)
{
	const char *url = kf_json_string(request->json, "Url");

	if (!is_web_address(url))
		return kf_fail(error, KF_ERROR_MISTAKE, "only http and https URLs can be fetched");

	g_auto(GStrv) headers = header_lines(json_object_get(request->json, "Headers"), error);
	g_autoptr(kf_turn) turn =
		headers ? kf_turn_take(&kf_host_commons(host)->downloads, error) : NULL;
	if (!turn)
		return false;

	gint64 deadline = kf_deadline_in(TOTAL_SECONDS);
	const kf_http_request get = { .url = url,
				      .body = kf_json_string(request->json, "Post"),
				      .headers = headers,
				      .limit = SIZE_LIMIT,
				      .redirects = REDIRECT_LIMIT };
	g_autoptr(kf_http) http = kf_http_start(&get, error);

	if (!http)
		return false;
	while (!http->ended) {
		/* Not KF_ERROR_TIMEOUT, which would be taken for the step's own. */
		if (!kf_http_wait(http, MIN(deadline, kf_deadline_in(SILENCE_SECONDS)), error))
			return kf_task_check(NULL) && kf_fail_as(error, KF_ERROR_FAILED);
	}

	reply->json =
		json_pack("{s:i, s:O}", "Status", (int)http->status, "Headers", http->headers);
	reply->bytes = g_string_free_to_bytes(g_steal_pointer(&http->body));
	return true;
}

static const kf_service fetch_service = {
	.name = "fetch",
	.need = KFLOW_NEEDS_NETWORK,
	.serve = fetch,
};
KF_SERVICE(fetch_service);
