#include "lib/crash/pattern.h"
#include "lib/web/services.h"

static const char *const trees[] = {
	"torvalds/linux", "netdev/net", "netdev/net-next", "bpf/bpf", "bpf/bpf-next",
};

char *kf_cgit_patch_url(const char *url)
{
	g_autofree char *repository = kf_pattern_extract("^([^?#]+)/(?:commit|patch)/?\\?", url);
	g_autofree char *hash = kf_url_parameter(url, "id");

	if (!repository || !hash || !kf_pattern_match("^[0-9a-f]{7,40}$", hash, NULL))
		return NULL;
	return g_strdup_printf("%s/patch/?id=%s", repository, hash);
}

kf_commit *kf_cgit_get(kf_web *web, const char *patch_url, GError **error)
{
	g_autofree char *hash = kf_url_parameter(patch_url, "id");
	g_autoptr(kf_page) page = kf_web_get(web, patch_url, error);

	if (!page)
		return NULL;

	/* For a merge, cgit prints the commits that it brought in. */
	g_autoptr(kf_commit) commit = kf_commit_of_patch(page->body.at);
	if (commit && hash && g_str_has_prefix(commit->hash, hash))
		return g_steal_pointer(&commit);
	g_set_error(error, KF_WEB_ERROR, KF_WEB_MISSING, "%s: that commit has no patch", patch_url);
	return NULL;
}

kf_commit *kf_cgit_find(kf_web *web, const char *base, const char *hash, const char *tried,
			GError **error)
{
	g_autofree char *escaped = g_uri_escape_string(hash, NULL, FALSE);

	for (size_t i = 0; i < G_N_ELEMENTS(trees); i++) {
		g_autofree char *url =
			g_strdup_printf("%s/%s.git/patch/?id=%s", base, trees[i], escaped);
		g_autoptr(GError) fault = NULL;
		kf_commit *commit = g_strcmp0(url, tried) ? kf_cgit_get(web, url, &fault) : NULL;

		if (commit)
			return commit;
		if (fault && fault->code != KF_WEB_MISSING) {
			g_propagate_error(error, g_steal_pointer(&fault));
			return NULL;
		}
	}
	g_set_error(error, KF_WEB_ERROR, KF_WEB_MISSING, "no tree has the commit %s", hash);
	return NULL;
}
