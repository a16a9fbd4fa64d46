#include "workspace/patch/remote.h"

#include "base/task.h"
#include "lib/mbox/archive.h"
#include "model/http.h"
#include "workspace/patch/diff.h"

#define REDIRECT_LIMIT 10
#define SILENCE_SECONDS 60
#define ATTEMPTS 4
#define LONGEST_WAIT 60

static bool is_url(const char *name)
{
	return g_str_has_prefix(name, "http://") || g_str_has_prefix(name, "https://");
}

/* A mistyped path must not be sent to a server. Angle brackets settle any doubt. */
static char *message_id_in(const char *name)
{
	static const char *const endings[] = { ".patch", ".diff", ".eml", ".mbox",
					       ".mbx",   ".gz",   NULL };
	kf_span id = kf_span_trim((kf_span){ name, strlen(name) });
	bool in_brackets = kf_span_skip(&id, "<") && kf_span_drop(&id, ">");
	const char *slash = memchr(id.at, '/', id.size), *at = memchr(id.at, '@', id.size);
	bool may_be_path = slash && (slash > at || *id.at == '/' || *id.at == '.');

	for (const char *const *ending = endings; *ending; ending++)
		may_be_path |= kf_span_ends(id, *ending);
	return at && (in_brackets || !may_be_path) ? kf_span_dup(id) : NULL;
}

bool kf_patch_is_remote(const char *name)
{
	g_autofree char *id = message_id_in(name);

	return (is_url(name) || id) && !g_file_test(name, G_FILE_TEST_EXISTS);
}

static kf_http *get(const char *url, GError **error)
{
	const kf_http_request request = { .url = url,
					  .limit = KF_PATCH_SIZE_LIMIT,
					  .redirects = REDIRECT_LIMIT };
	g_autoptr(kf_http) http = kf_http_start(&request, error);

	while (http && !http->ended)
		if (!kf_http_wait(http, kf_deadline_in(SILENCE_SECONDS), error))
			return NULL;
	return g_steal_pointer(&http);
}

static kf_http *get_patiently(const char *url, GError **error)
{
	for (int attempt = 1;; attempt++) {
		g_autoptr(kf_http) http = get(url, error);

		if (!http || (http->status != 429 && http->status != 503))
			return g_steal_pointer(&http);

		const char *asked = kf_json_string(http->headers, "retry-after");
		double wait = asked ? MAX(g_ascii_strtod(asked, NULL), kf_http_seconds_until(asked))
				    : 1 << attempt;

		if (attempt == ATTEMPTS || wait > LONGEST_WAIT)
			return g_steal_pointer(&http);
		if (!kf_sleep(wait, error))
			return NULL;
	}
}

static bool check_answer(const kf_http *http, const char *id, GError **error)
{
	if (http->status == 404)
		return kf_fail(
			error, KF_ERROR_INPUT, "%s",
			id ? "there is no such file, and the archive has no mail with this Message-ID"
			   : "not found");
	if (http->status == 403 || (http->status == 200 && kf_is_web_page(http->body->str)))
		return kf_fail(error, KF_ERROR_FAILED,
			       "blocked: the server sent a web page or a check for bots; "
			       "save the patch with a browser or b4, and give that file");
	return http->status == 200 ||
	       kf_fail(error, KF_ERROR_FAILED,
		       "the server answered with status %ld; try again later", http->status);
}

static char *url_of(const char *name)
{
	g_autofree char *id = message_id_in(name);
	const char *archive = g_getenv("KFLOW_LORE");

	return is_url(name) ? g_strdup(name)
			    : kf_archive_url(archive && *archive ? archive : KF_LORE, id);
}

GBytes *kf_patch_download(const char *name, char **id, GError **error)
{
	g_autofree char *url = url_of(name);

	/* Patchwork's URLs have a Message-ID too, and serve the patch as it is. */
	*id = strstr(url, "/project/") ? NULL : kf_archive_message_id(url);

	g_autofree char *thread = *id ? kf_archive_thread_url(url) : NULL;
	g_autoptr(kf_http) http = get_patiently(thread ? thread : url, error);

	if (http && check_answer(http, *id, error))
		return g_string_free_to_bytes(g_steal_pointer(&http->body));
	kf_fail_in(error, "%s", name);
	return NULL;
}
