/* The fix's way into the stable trees. */
#include "ingest/life/life.h"

static void add_backport(life *bug, const char *tree, gint64 date, const char *message,
			 const char *hash)
{
	kf_memory_run(
		bug->memory,
		"INSERT INTO backports VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET"
		"  date = coalesce(min(date, excluded.date), date, excluded.date),"
		"  message = coalesce(message, excluded.message), hash = coalesce(hash, excluded.hash)",
		"ssdss", bug->id, tree, date, message, hash);
}

static void add_mailed(life *bug, const kf_email *email)
{
	if (!*email->trees)
		add_backport(bug, "", email->date, email->id, NULL);
	kf_each_word(word, email->trees) {
		g_autofree char *tree = kf_span_dup(word);

		add_backport(bug, tree, email->date, email->id, NULL);
	}
}

/* A stable tree may get a fix years later, so time does not tell two of one title apart. */
static bool copies_fix(const claim *fix, const char *title, const char *upstream)
{
	if (!fix->title)
		return true;
	if (*upstream && strlen(fix->hash) >= SHORT_HASH && fix->status == MERGED &&
	    strncmp(upstream, fix->hash, SHORT_HASH) == 0)
		return true;
	return kf_same_title(title, fix->title);
}

static void collect(life *bug, const GPtrArray *from, GPtrArray *mails)
{
	kf_each(mail, letter, from) {
		if (letter->email->kind != KF_EMAIL_BACKPORT || letter->role ||
		    !copies_fix(&bug->fix, letter->email->title, letter->email->upstream))
			continue;
		give_role(bug, letter, "backport");
		g_ptr_array_add(mails, letter);
	}
}

static void add_committed(life *bug, gint64 key)
{
	kf_each(const kf_commit, commit, ask_commits(bug, key))
		if (commit->upstream)
			add_backport(bug, commit->tree ? commit->tree : "", commit->commit_date,
				     NULL, commit->hash);
}

void write_backports(life *bug)
{
	g_autoptr(GPtrArray) mails = g_ptr_array_new();
	const claim *fix = &bug->fix;

	collect(bug, bug->leads, mails);
	if (fix->title && strlen(fix->hash) >= SHORT_HASH) {
		collect(bug, ask_mails(bug, key_of(MAILS_COPYING, fix->hash)), mails);
		add_committed(bug, key_of(COMMITS_COPYING, fix->hash));
	}
	if (fix->title && *fix->title) {
		collect(bug, ask_mails(bug, key_of(MAILS_TITLED, fix->title)), mails);
		add_committed(bug, key_of(COMMITS_TITLED, fix->title));
	}
	g_ptr_array_sort(mails, compare_mails);
	kf_each(const mail, letter, mails)
		add_mailed(bug, letter->email);
}
