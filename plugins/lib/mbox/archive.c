#include "lib/mbox/archive.h"

#include "lib/mbox/span.h"

#define KEPT_IN_IDS "!$&'()*+,;=:@"

typedef struct {
	kf_span site, list; /* "https://host", and "/" or "/list/" */
	char *id;
} address;

/* The id is the first part of the path that has an "@". */
static address take_apart(const char *url)
{
	const char *scheme_end = strstr(url, "://");
	const char *path = scheme_end ? scheme_end + 3 + strcspn(scheme_end + 3, "/?#") : "";

	for (const char *slash = path; *slash == '/';) {
		const char *start = slash + 1;

		slash = start + strcspn(start, "/?#");

		g_autofree char *id = g_uri_unescape_segment(start, slash, NULL);
		if (id && strchr(id, '@'))
			return (address){ { url, path - url },
					  { path, start - path },
					  g_steal_pointer(&id) };
	}
	return (address){ 0 };
}

char *kf_archive_message_id(const char *url)
{
	return take_apart(url).id;
}

char *kf_archive_thread_url(const char *url)
{
	address mail = take_apart(url);
	g_autofree char *id = mail.id;

	if (!id)
		return NULL;
	/* These two are redirects, which know no threads. */
	if (kf_span_is(mail.list, "/") || kf_span_is(mail.list, "/r/"))
		mail.list = (kf_span){ "/all/", strlen("/all/") };

	g_autofree char *escaped = g_uri_escape_string(id, KEPT_IN_IDS, FALSE);
	return g_strdup_printf("%.*s%.*s%s/t.mbox.gz", (int)mail.site.size, mail.site.at,
			       (int)mail.list.size, mail.list.at, escaped);
}

char *kf_archive_url(const char *base, const char *id)
{
	g_autofree char *escaped = g_uri_escape_string(id, KEPT_IN_IDS, FALSE);

	return g_build_path("/", base, "all", escaped, "/", NULL);
}

bool kf_is_web_page(const char *text)
{
	text += strspn(text, " \t\r\n");
	return g_ascii_strncasecmp(text, "<!doctype html", strlen("<!doctype html")) == 0 ||
	       g_ascii_strncasecmp(text, "<html", strlen("<html")) == 0;
}
