#include "lib/crash/pattern.h"
#include "lib/web/web.h"

char *kf_url_resolve(const char *base, const char *link)
{
	const GUriFlags flags = G_URI_FLAGS_ENCODED | G_URI_FLAGS_PARSE_RELAXED;
	g_autofree char *plain = kf_pattern_replace("&amp;", link, "&");
	g_autoptr(GUri) page = g_uri_parse(base, flags, NULL);
	g_autoptr(GUri) url = page && *link ? g_uri_parse_relative(page, plain, flags, NULL) : NULL;

	if (!url || !g_uri_get_host(url))
		return NULL;

	/* GLib reads "//host;x" as a host and the path ";x", and then refuses to print it. */
	const char *path = g_uri_get_path(url);
	return !*path || *path == '/' ? g_uri_to_string(url) : NULL;
}

char *kf_url_parameter(const char *url, const char *name)
{
	const char *query = strchr(url, '?');
	GUriParamsIter each;

	if (!query)
		return NULL;
	g_uri_params_iter_init(&each, query + 1, strcspn(query + 1, "#"), "&;",
			       G_URI_PARAMS_WWW_FORM);
	for (;;) {
		g_autofree char *key = NULL;
		g_autofree char *value = NULL;

		if (!g_uri_params_iter_next(&each, &key, &value, NULL))
			return NULL;
		if (g_str_equal(key, name))
			return g_steal_pointer(&value);
	}
}
