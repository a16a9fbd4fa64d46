/* A public-inbox mirror's mails, or a kernel's log. */
#include "ingest/sources/sources.h"
#include "lib/crash/pattern.h"
#include "lib/history/history.h"
#include "lib/mail/mailbox.h"

/* 2017-01-01. syzbot began in that year. */
#define FIRST_FIX 1483228800

static bool is_known(const char *landmark, void *in)
{
	return intake_has_seen(in, digest_of("commit", landmark, NULL));
}

static void remember(const char *landmark, void *in)
{
	intake_mark_seen(in, digest_of("commit", landmark, NULL));
}

static bool visit_mail(git_commit *commit, void *data)
{
	intake *in = data;
	g_autoptr(git_blob) added = kf_history_file(commit, "m");
	g_autoptr(git_blob) removed = added ? NULL : kf_history_file(commit, "d");

	if (added && (git_blob_rawsize(added) > KF_LARGEST_MAIL ||
		      !add_raw_mail(in, kf_history_content(added))))
		intake_broken(in, "%s: commit %s holds no readable mail", in->source,
			      git_oid_tostr_s(git_commit_id(commit)));
	if (removed)
		remove_raw_mail(in, kf_history_content(removed));
	return intake_goes_on(in);
}

/* Any commit may turn out to be a fix, when a mail that comes later names it. So each leaves its
 * title. */
static bool visit_change(git_commit *commit, void *data)
{
	if (git_commit_parentcount(commit) <= 1) {
		bool is_fix =
			kf_pattern_match("(?i)syz(?:bot|kaller)", git_commit_message(commit), NULL);
		g_autoptr(kf_commit) change = kf_history_commit(commit, is_fix);

		add_commit(data, change);
	}
	return intake_goes_on(data);
}

bool read_repository(intake *in, const char *folder, GError **error)
{
	g_autoptr(git_repository) repository = kf_history_open(folder);
	bool is_inbox = repository && kf_history_is_inbox(repository);
	const kf_history_walker walker = {
		.visit = is_inbox ? visit_mail : visit_change,
		.is_known = is_known,
		.remember = remember,
		.data = in,
		.since = is_inbox ? G_MININT64 : FIRST_FIX,
	};

	if ((repository && kf_history_walk(repository, &walker)) || !intake_goes_on(in))
		return true;
	g_set_error(
		error, SOURCE_ERROR, 0,
		"cannot read the repository %s: %s; if it is a linked worktree or borrows its objects, give the repository that has them",
		folder, kf_history_error());
	return false;
}
