#include "viewer/page.h"

#include "base/files.h"

static const char *const styles[] = { "page.css", "tree.css", "details.css", NULL };
static const char *const scripts[] = {
	"dom.js",    "source.js", "trace.js", "console.js",  "lines.js",   "text.js",
	"values.js", "charts.js", "stats.js", "overview.js", "details.js", "tree.js",
	"run.js",    "list.js",   "main.js",  NULL,
};

static bool append_files(GString *text, const char *const *names, GError **error)
{
	g_autofree char *folder = kf_prefix_path("share/kflow/viewer");

	for (; *names; names++) {
		g_autofree char *path = g_build_filename(folder, *names, NULL);
		g_autofree char *content = NULL;

		if (!g_file_get_contents(path, &content, NULL, error))
			return kf_fail_in(error, "the viewer is not installed");
		g_string_append(text, content);
	}
	return true;
}

static char *hash_of(const GString *text)
{
	g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
	guint8 digest[32];
	gsize size = sizeof(digest);

	g_checksum_update(checksum, (const guchar *)text->str, (gssize)text->len);
	g_checksum_get_digest(checksum, digest, &size);
	return g_base64_encode(digest, size);
}

static char *policy_for(const GString *style, const GString *script)
{
	g_autofree char *style_hash = hash_of(style);
	g_autofree char *script_hash = hash_of(script);

	return g_strdup_printf("default-src 'none'; style-src 'sha256-%s'; script-src 'sha256-%s'; "
			       "connect-src 'self'; img-src data:; base-uri 'none'; "
			       "form-action 'none'; require-trusted-types-for 'script'",
			       style_hash, script_hash);
}

kf_viewer_page *kf_viewer_page_load(GError **error)
{
	g_autoptr(GString) frame = g_string_new(NULL);
	g_autoptr(GString) style = g_string_new(NULL);
	g_autoptr(GString) script = g_string_new("'use strict';\n");

	if (!append_files(frame, (const char *[]){ "index.html", NULL }, error) ||
	    !append_files(style, styles, error) || !append_files(script, scripts, error))
		return NULL;

	kf_viewer_page *page = g_new(kf_viewer_page, 1);

	page->policy = policy_for(style, script);
	g_string_replace(frame, "@POLICY@", page->policy, 1);
	g_string_replace(frame, "@STYLE@", style->str, 1);
	page->head = g_strdup(frame->str);
	page->body = g_strconcat("<script>", script->str, "</script>\n", NULL);
	return page;
}

void kf_viewer_page_free(kf_viewer_page *page)
{
	g_free(page->head);
	g_free(page->body);
	g_free(page->policy);
	g_free(page);
}
