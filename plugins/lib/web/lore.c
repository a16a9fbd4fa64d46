#include "lib/mbox/archive.h"
#include "lib/web/services.h"

kf_page *kf_lore_thread(kf_web *web, const char *url, GError **error)
{
	g_autofree char *thread = kf_archive_thread_url(url);

	if (thread)
		return kf_web_get(web, thread, error);
	g_set_error(error, KF_WEB_ERROR, KF_WEB_MISSING, "%s names no mail", url);
	return NULL;
}

/* Only a POST gets the mails. A GET gets a page about them. */
kf_page *kf_lore_search(kf_web *web, const char *url, GError **error)
{
	g_autofree char *query = kf_url_parameter(url, "q");
	g_autofree char *threads = kf_url_parameter(url, "t");
	g_autofree char *escaped = g_uri_escape_string(query ? query : "", NULL, FALSE);
	g_autofree char *address = g_strdup_printf("%.*s?x=m&q=%s%s", (int)strcspn(url, "?"), url,
						   escaped, threads ? "&t=1" : "");

	return kf_web_send(web, json_pack("{s:s, s:s}", "Url", address, "Post", ""), error);
}

char *kf_lore_search_url(const char *base, const char *title)
{
	g_autofree char *phrase = g_strdelimit(g_strdup(title), "\"", ' ');
	g_autofree char *escaped = g_uri_escape_string(phrase, NULL, FALSE);

	return g_strdup_printf("%s/all/?q=s:%%22%s%%22", base, escaped);
}
