/* Range requests keep a download of gigabytes off the disk and out of memory. */
#include "lib/crash/pattern.h"
#include "lib/web/web.h"

#define PIECE_SIZE (16 << 20)
#define PARTIAL_CONTENT 206

struct kf_download {
	kf_web *web;
	char *url;
	char *tag; /* the first piece's ETag */
	guint64 offset;
	bool has_ended;
	kf_page *piece;
	GError *error;
};

kf_download *kf_download_new(kf_web *web, const char *url)
{
	kf_download *download = g_new0(kf_download, 1);

	download->web = web;
	download->url = g_strdup(url);
	return download;
}

void kf_download_free(kf_download *download)
{
	kf_page_free(download->piece);
	g_clear_error(&download->error);
	g_free(download->url);
	g_free(download->tag);
	g_free(download);
}

const GError *kf_download_error(const kf_download *download)
{
	return download->error;
}

static kf_page *get_piece(kf_download *download)
{
	g_autofree char *range =
		g_strdup_printf("bytes=%" G_GUINT64_FORMAT "-%" G_GUINT64_FORMAT, download->offset,
				download->offset + PIECE_SIZE - 1);

	return kf_web_send(download->web,
			   json_pack("{s:s, s:{s:s, s:s}}", "Url", download->url, "Headers",
				     "Range", range, "Accept-Encoding", "identity"),
			   &download->error);
}

/* A server that knows no ranges sends the whole file as the first piece. */
static bool accept_piece(kf_download *download, const kf_page *piece)
{
	kf_groups range;

	if (!download->tag)
		download->tag = g_strdup(kf_page_header(piece, "etag"));
	download->has_ended = true;
	if (piece->status != PARTIAL_CONTENT)
		return !download->offset;
	if (!kf_pattern_match("^bytes (\\d+)-\\d+/(\\d+|\\*)",
			      kf_page_header(piece, "content-range"), &range) ||
	    g_ascii_strtoull(range.start[1], NULL, 10) != download->offset ||
	    !g_str_equal(download->tag, kf_page_header(piece, "etag")))
		return false;
	download->offset += piece->body.size;
	download->has_ended =
		*range.start[2] == '*'
			? piece->body.size < PIECE_SIZE
			: download->offset >= g_ascii_strtoull(range.start[2], NULL, 10);
	return true;
}

ssize_t kf_download_read(void *data, const void **bytes)
{
	kf_download *download = data;

	g_clear_pointer(&download->piece, kf_page_free);
	if (download->has_ended || download->error)
		return download->error ? -1 : 0;
	download->piece = get_piece(download);
	if (download->piece && !accept_piece(download, download->piece))
		g_set_error(&download->error, KF_WEB_ERROR, KF_WEB_FAILED,
			    "%s: the file changed during the download; try again", download->url);
	if (!download->piece || download->error)
		return -1;
	*bytes = download->piece->body.at;
	return download->piece->body.size;
}
