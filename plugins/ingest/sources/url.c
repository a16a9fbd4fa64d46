/* Telling a service by the shape of its URL, so that any instance or mirror of it works. */
#include "ingest/sources/sources.h"
#include "lib/crash/pattern.h"
#include "lib/mail/mailbox.h"
#include "lib/mbox/archive.h"

static const char dashboard_url[] =
	"^[^?#]*/(?:bug\\?|(?:fixed|invalid|upstream)/?(?:[?#]|$))|[?&]json=1|"
	"^https://syzkaller\\.appspot\\.com/[\\w.-]+/?(?:[?#]|$)";
static const char patchwork_url[] = "^[^?#]*/api/(?:[\\d.]+/)?patches\\b";
static const char patchwork_page[] = "^([^?#]*)/project/[^/]+/patch/[^/]+@";

bool read_mail_page(remote *net, kf_page *page, GPtrArray *patches)
{
	g_autoptr(kf_page) owned = page;

	if (!owned)
		return false;

	g_autoptr(kf_stream) stream = kf_stream_of_bytes(page->body);
	g_autoptr(GString) raw = g_string_new(NULL);

	while (kf_mailbox_next(stream, raw)) {
		g_autoptr(kf_email) email = kf_email_parse((kf_span){ raw->str, raw->len });

		if (!email) {
			intake_broken(net->in, "%s: a mail has no Message-ID or no From",
				      net->in->source);
			continue;
		}
		add_mail(net->in, email, rank_of_mail(email));
		if (patches && email->kind == KF_EMAIL_PATCH)
			g_ptr_array_add(patches, g_steal_pointer(&email));
	}
	if (kf_stream_error(stream))
		intake_broken(net->in, "%s: a thread: %s", net->in->source,
			      kf_stream_error(stream));
	intake_commit(net->in);
	return true;
}

typedef struct {
	intake *in;
	kf_download *download;
} file_source;

static ssize_t read_piece(void *data, const void **bytes)
{
	file_source *file = data;

	intake_commit(file->in);
	return kf_download_read(file->download, bytes);
}

static bool read_download(remote *net, const char *url, GError **error)
{
	g_autoptr(kf_download) download = kf_download_new(net->web, url);
	file_source file = { net->in, download };
	g_autoptr(kf_stream) stream = kf_stream_new(read_piece, &file);
	bool was_read = read_content(net->in, stream, url, error);

	if (!kf_download_error(download))
		return was_read;
	g_clear_error(error);
	g_propagate_error(error, g_error_copy(kf_download_error(download)));
	return false;
}

static bool read_commit(remote *net, const char *patch_url, GError **error)
{
	g_autoptr(kf_commit) commit = kf_cgit_get(net->web, patch_url, error);

	if (commit)
		add_commit(net->in, commit);
	return commit;
}

static bool read_patchwork_page(remote *net, const char *site, const char *id, GError **error)
{
	g_autofree char *escaped = g_uri_escape_string(id, NULL, FALSE);
	g_autofree char *url = g_strdup_printf("%s/api/1.2/patches/?msgid=%s", site, escaped);

	return read_patchwork(net, url, NULL, error);
}

bool read_url(remote *net, const char *url, GError **error)
{
	g_autofree char *patch_url = kf_cgit_patch_url(url);
	g_autofree char *patchwork_site = kf_pattern_extract(patchwork_page, url);
	g_autofree char *id = kf_archive_message_id(url);
	g_autofree char *query = kf_url_parameter(url, "q");

	intake_commit(net->in);
	if (patch_url)
		return read_commit(net, patch_url, error);
	if (patchwork_site && id)
		return read_patchwork_page(net, patchwork_site, id, error);
	if (kf_pattern_match(patchwork_url, url, NULL))
		return read_patchwork(net, url, NULL, error);
	if (id)
		return read_mail_page(net, kf_lore_thread(net->web, url, error), NULL);
	if (kf_pattern_match(dashboard_url, url, NULL))
		return read_dashboard(net, url, error);
	if (query)
		return read_mail_page(net, kf_lore_search(net->web, url, error), NULL);
	return read_download(net, url, error);
}
