/*
 * Fetching the fix and its discussion for a bug on the dashboard. What to fetch depends only on
 * what the services say, never on what the memory holds, so the order of sources does not matter.
 */
#include "ingest/sources/sources.h"
#include "lib/each.h"
#include "lib/mail/text.h"
#include "lib/mbox/archive.h"
#include "lib/mbox/mbox.h"

#define MOST_SERIES 10

typedef struct {
	remote *net;
	GPtrArray *patches; /* kf_email: those that were fetched for this bug */
	bool has_failed;
} recovery;

bool note_failure(remote *net, const GError *error)
{
	if (!error || g_error_matches(error, KF_WEB_ERROR, KF_WEB_MISSING))
		return false;
	net->in->count.unanswered++;
	intake_note(net->in, "%s", error->message);
	return true;
}

/* syzbot links to the public services, for which the user may have named a mirror, or none. */
static char *redirect(const char *link, const char *public, const char *chosen)
{
	if (!*chosen || !*link)
		return NULL;
	return g_str_has_prefix(link, public) ? g_strconcat(chosen, link + strlen(public), NULL)
					      : g_strdup(link);
}

static void fetch_commit(recovery *job, const json_t *named)
{
	const remote *net = job->net;
	g_autofree char *link = redirect(text_of(named, "link"), KF_CGIT, net->cgit);
	g_autofree char *url = link ? kf_cgit_patch_url(link) : NULL;
	g_autoptr(GError) error = NULL;
	g_autoptr(kf_commit) commit = url ? kf_cgit_get(net->web, url, &error) : NULL;

	if (!commit && *net->cgit && *text_of(named, "hash")) {
		g_clear_error(&error);
		commit = kf_cgit_find(net->web, net->cgit, text_of(named, "hash"), url, &error);
	}
	if (commit)
		add_commit(net->in, commit);
	intake_commit(net->in);
	job->has_failed |= note_failure(job->net, error);
}

static void fetch_mails(recovery *job, kf_page *(*fetch)(kf_web *, const char *, GError **),
			const char *url)
{
	g_autoptr(GError) error = NULL;

	read_mail_page(job->net, fetch(job->net->web, url, &error), job->patches);
	job->has_failed |= note_failure(job->net, error);
}

/* Whether some version with this title is there, and all before it. */
static bool have_all_versions(const recovery *job, const char *title)
{
	guint64 versions = 0;

	kf_each(const kf_email, patch, job->patches)
		if (patch->version >= 1 && patch->version < 64 &&
		    kf_same_title(patch->title, title))
			versions |= G_GUINT64_CONSTANT(1) << (patch->version - 1);
	return versions && (versions & (versions + 1)) == 0;
}

/*
 * A search by subject finds versions, replies and backports. Whole threads would bring each stable
 * release's thousand patches too, so only those of a series are fetched, for its other parts.
 */
static void search_lore(recovery *job, const char *title)
{
	g_autofree char *search = kf_lore_search_url(job->net->lore, title);
	unsigned first = job->patches->len, threads = 0;

	fetch_mails(job, kf_lore_search, search);
	for (unsigned i = first, end = job->patches->len; i < end && threads < MOST_SERIES; i++) {
		const kf_email *patch = job->patches->pdata[i];
		g_autofree char *url = kf_archive_url(job->net->lore, patch->id);

		if (patch->parts && kf_same_title(patch->title, title)) {
			fetch_mails(job, kf_lore_thread, url);
			threads++;
		}
	}
}

static void search_patchwork(recovery *job, const char *title)
{
	g_autofree char *url = kf_patchwork_search_url(job->net->patchwork, title);
	g_autoptr(GError) error = NULL;

	read_patchwork(job->net, url, title, &error);
	job->has_failed |= note_failure(job->net, error);
}

static void follow_discussion(recovery *job, const char *link, json_t *record)
{
	g_autofree char *url = redirect(link, KF_LORE, job->net->lore);
	g_autofree char *id = kf_archive_message_id(link);

	if (url)
		fetch_mails(job, kf_lore_thread, url);
	if (id)
		json_array_append_new(list_in(record, "Mails"), kflow_text(id, strlen(id)));
}

/* Until syzbot has seen the commit in a tree, it has only the title from a "#syz fix". */
static void recover_commit(recovery *job, const json_t *named, json_t *record)
{
	const char *title = text_of(named, "title");
	json_t *fix = json_object();

	set_text(fix, "Status", *text_of(named, "hash") ? "merged" : "applied");
	set_text(fix, "Hash", text_of(named, "hash"));
	set_text(fix, "Title", title);
	set_date(fix, "Date", kf_date_parse(text_of(named, "date")));
	json_array_append_new(list_in(record, "Fixes"), fix);

	fetch_commit(job, named);
	if (*title && *job->net->lore && !have_all_versions(job, title))
		search_lore(job, title);
	if (*title && *job->net->patchwork && !have_all_versions(job, title))
		search_patchwork(job, title);
}

bool recover_fix(remote *net, const json_t *bug, json_t *record)
{
	g_autoptr(GPtrArray) patches =
		g_ptr_array_new_with_free_func((GDestroyNotify)kf_email_free);
	recovery job = { net, patches, false };

	kf_json_each(link, json_object_get(bug, "discussions"))
		if (json_is_string(link))
			follow_discussion(&job, json_string_value(link), record);
	kf_json_each(named, json_object_get(bug, "fix-commits"))
		recover_commit(&job, named, record);
	return !job.has_failed;
}
