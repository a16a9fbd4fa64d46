/*
 * The data follows the page, a block for each span and attachment. So a browser shows a large run
 * before it has read all of it, and parses only what is looked at. web/source.js reads the blocks.
 */
#include "viewer/html.h"

#include <string.h>

#include "viewer/data.h"
#include "viewer/page.h"

struct export_job {
	kf_store *store;
	FILE *out;
};

/* Only a '<' can end a script element or start a comment in it. In JSON it is inside a string. */
static void write_block(FILE *out, const char *id, const json_t *value)
{
	g_autofree char *text = kf_json_dump(value);
	const char *rest = text;

	fprintf(out, "<script type=\"application/json\" id=\"%s\">", id);
	for (const char *bracket; (bracket = strchr(rest, '<')); rest = bracket + 1) {
		fwrite(rest, 1, bracket - rest, out);
		fputs("\\u003c", out);
	}
	fputs(rest, out);
	fputs("</script>\n", out);
}

static bool write_span(json_t *span, void *data, GError **error)
{
	struct export_job *job = data;
	g_autofree char *id =
		g_strdup_printf("span-%" JSON_INTEGER_FORMAT, kf_json_int(span, "seq"));

	if (!kf_viewer_complete_span(job->store, span, error))
		return false;
	write_block(job->out, id, span);
	return true;
}

static bool write_file(json_t *file, void *data, GError **error)
{
	struct export_job *job = data;
	const char *blob = kf_json_string(file, "blob");
	g_autoptr(GBytes) content = kf_store_get_blob(job->store, blob, error);
	if (!content)
		return false;

	size_t size;
	const char *bytes = g_bytes_get_data(content, &size);
	g_autofree char *id = g_markup_printf_escaped("file-%s", blob);
	g_autoptr(json_t) block = json_pack("{s:s%}", "text", bytes, size);

	if (!block) {
		g_autofree char *encoded = g_base64_encode((const guchar *)bytes, size);

		block = json_pack("{s:s}", "base64", encoded);
	}
	write_block(job->out, id, block);
	return true;
}

bool kf_export_html(kf_store *store, const json_t *run, FILE *out, GError **error)
{
	struct export_job job = { store, out };
	g_autoptr(kf_viewer_page) page = kf_viewer_page_load(error);
	g_autoptr(json_t) outline = page ? kf_viewer_outline(store, run, NULL, error) : NULL;

	if (!outline)
		return false;
	fputs(page->head, out);
	write_block(out, "outline", outline);
	fputs(page->body, out);
	if (!kf_store_each(store, KF_VIEWER_SPANS_SQL " ORDER BY seq", run, write_span, &job,
			   error) ||
	    !kf_store_each(store, "SELECT DISTINCT blob FROM attachments WHERE run = :number", run,
			   write_file, &job, error))
		return false;
	return (fflush(out) == 0 && !ferror(out)) || kf_fail_errno(error, "cannot write the page");
}
