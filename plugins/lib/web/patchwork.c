#include "lib/crash/pattern.h"
#include "lib/web/services.h"

json_t *kf_patchwork_page(kf_web *web, char **url, GError **error)
{
	g_autofree char *address = g_steal_pointer(url);
	g_autoptr(kf_page) page = kf_web_get(web, address, error);
	json_t *items = page ? kf_page_json(page, address, error) : NULL;

	if (!items)
		return NULL;

	g_autofree char *next =
		kf_pattern_extract("<([^<>]+)>; *rel=\"next\"", kf_page_header(page, "link"));
	if (next && json_array_size(items))
		*url = kf_url_resolve(address, next);
	if (!g_strcmp0(*url, address))
		g_clear_pointer(url, g_free);
	return json_is_array(items) ? items : json_pack("[o]", items);
}

char *kf_patchwork_search_url(const char *base, const char *title)
{
	g_autofree char *escaped = g_uri_escape_string(title, NULL, FALSE);

	return g_strdup_printf("%s/api/1.2/patches/?per_page=100&q=%s", base, escaped);
}
