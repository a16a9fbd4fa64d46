#include "lib/web/services.h"

json_t *kf_syzbot_get(kf_web *web, const char *url, GError **error)
{
	g_autofree char *given = kf_url_parameter(url, "json");
	const char *addition = given ? "" : strchr(url, '?') ? "&json=1" : "?json=1";
	g_autofree char *address = g_strdup_printf("%.*s%s", (int)strcspn(url, "#"), url, addition);
	g_autoptr(kf_page) page = kf_web_get(web, address, error);

	return page ? kf_page_json(page, address, error) : NULL;
}

char *kf_syzbot_page(kf_web *web, const char *url)
{
	json_t *request =
		json_pack("{s:o, s:{s:s}}", "Url", json_of(url), "Headers", "Accept", "text/html");
	g_autoptr(kf_page) page = kf_web_send(web, request, NULL);

	return page ? g_utf8_make_valid(page->body.at, page->body.size) : NULL;
}

char *kf_syzbot_text(kf_web *web, const char *bug_url, const json_t *crash, const char *member,
		     GError **error)
{
	g_autofree char *url = kf_url_resolve(bug_url, kflow_string(crash, member, ""));

	if (!url) {
		g_set_error(error, KF_WEB_ERROR, KF_WEB_MISSING, "%s has no %s", bug_url, member);
		return NULL;
	}

	g_autoptr(kf_page) page = kf_web_get(web, url, error);
	return page ? g_utf8_make_valid(page->body.at, page->body.size) : NULL;
}
