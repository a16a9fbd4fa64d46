/* What fixed the bug. Several witnesses may say, each knowing a part. */
#include "ingest/life/life.h"
#include "lib/crash/pattern.h"

static const char *const status_names[] = {
	[POSTED] = "posted",
	[APPLIED] = "applied",
	[MERGED] = "merged",
};

static const char commit_link[] = "(?i)(?:/c/|/tip/|commit(?:-id)?: +|[?&]id=)([0-9a-f]{12,40})\\b";

const char *status_name(fix_status status)
{
	return status_names[status];
}

static fix_status status_named(const char *name)
{
	for (fix_status status = POSTED; status < MERGED; status++)
		if (g_str_equal(name, status_names[status]))
			return status;
	return MERGED;
}

static void add_claim(life *bug, claim said)
{
	g_ptr_array_add(bug->claims, g_memdup2(&said, sizeof(said)));
}

bool is_claimed(const life *bug, const char *title)
{
	kf_each(const claim, said, bug->claims)
		if (kf_same_title(said->title, title))
			return true;
	return false;
}

static void hear_record(life *bug, const json_t *record)
{
	kf_json_each(fix, json_object_get(record, "Fixes"))
		add_claim(bug, (claim){ BY_RECORD, status_named(text_of(fix, "Status")),
					text_of(fix, "Hash"), text_of(fix, "Title"),
					text_of(fix, "Description"), text_of(fix, "Diff"),
					json_integer_value(json_object_get(fix, "Date")) });
}

static void hear_commit(life *bug, const kf_commit *commit)
{
	add_claim(bug, (claim){ commit->upstream ? BY_BACKPORT : BY_COMMIT, MERGED,
				commit->upstream ? commit->upstream : commit->hash, commit->title,
				commit->description, commit->diff, commit->date });
}

static void hear_backport(life *bug, mail *letter)
{
	if (letter->email->kind != KF_EMAIL_BACKPORT || !*letter->email->upstream)
		return;
	/* They come by the dozen, and the first says it all. */
	kf_each(const claim, said, bug->claims)
		if (said->by == BY_BACKPORT && g_str_equal(said->hash, letter->email->upstream))
			return;

	const kf_email *email = read_whole(bug, letter);
	add_claim(bug,
		  (claim){ BY_BACKPORT, MERGED, email->upstream, email->title,
			   keep(bug, kf_text_description(email->body)), email->diff, email->date });
}

/* The last "#syz fix: TITLE" stands, unless it was taken back. */
static void hear_commands(life *bug)
{
	claim said = { BY_COMMAND, MERGED, "", "", "", "", 0 };
	kf_groups command;

	kf_each(mail, letter, bug->cast) {
		if (letter->email->kind == KF_EMAIL_BOT || letter->email->kind == KF_EMAIL_REPORT ||
		    !kf_pattern_match(
			    "(?m)^#syz (?:unfix|fix:?\\s+\"?(?!exact-commit-title)(.*[^\"\\s]))",
			    read_whole(bug, letter)->body, &command))
			continue;
		said.title = keep(bug, kf_pattern_group(&command, 1));
		said.date = letter->email->date;
	}
	if (*said.title)
		add_claim(bug, said);
}

void hear_claims(life *bug)
{
	kf_each(const json_t, record, bug->records)
		hear_record(bug, record);
	kf_each_word(alias, bug->aliases)
		kf_each(const kf_commit, commit,
			ask_commits(bug, key_of_word(COMMITS_ABOUT, alias)))
			hear_commit(bug, commit);
	kf_each(mail, lead, bug->leads)
		if (names_bug(bug, lead))
			hear_backport(bug, lead);
	hear_commands(bug);
}

/* A notice for a series lists each title with its commit. */
static const char *hash_in_notice(life *bug, mail *notice, const posting *post)
{
	const char *body = read_whole(bug, notice)->body;
	const char *entry = g_strrstr(body, post->main->email->title);
	char *hash = entry ? kf_pattern_extract(commit_link, entry) : NULL;

	if (!hash && post->main->email->parts <= 1)
		hash = kf_pattern_extract(commit_link, body);
	return keep(bug, hash);
}

static void hear_notices(life *bug, const posting *post, mail *part, claim *said)
{
	g_autoptr(GPtrArray) replies = replies_to(bug, part);

	kf_each(mail, reply, replies) {
		if (reply->email->kind != KF_EMAIL_APPLIED)
			continue;
		said->status = APPLIED;
		if (!*said->hash)
			said->hash = hash_in_notice(bug, reply, post);
	}
}

/* Its last word is the latest version as last sent. Only that, or a copy, can have been applied. */
static void hear_series(life *bug, const series *line)
{
	claim said = { .by = BY_POSTING, .hash = "" };
	mail *last = line->latest->main;

	kf_each(const posting, post, line->postings) {
		if (post->time < line->latest->time)
			continue;
		if (post->version == line->latest &&
		    g_str_equal(post->main->email->sender, last->email->sender))
			last = post->main;
		hear_notices(bug, post, post->main, &said);
		if (post->parts->pdata[0] != post->main)
			hear_notices(bug, post, post->parts->pdata[0], &said);
	}

	const kf_email *email = read_whole(bug, last);
	said.title = email->title;
	said.description = keep(bug, kf_text_description(email->body));
	said.diff = email->diff;
	said.date = email->date;
	add_claim(bug, said);
}

/* Finds the commits and backports that a claim only names. */
static void confirm(life *bug, const claim *said)
{
	gint64 date = said->by == BY_COMMAND ? 0 : said->date;

	if (strlen(said->hash) >= SHORT_HASH)
		kf_each(const kf_commit, commit,
			ask_commits(bug, key_of(COMMIT_WITH_HASH, said->hash)))
			hear_commit(bug, commit);
	kf_each(const kf_commit, commit, ask_commits(bug, key_of(COMMITS_TITLED, said->title)))
		if (close_in_time(date, commit->date))
			hear_commit(bug, commit);
	kf_each(mail, letter, ask_mails(bug, key_of(MAILS_TITLED, said->title)))
		if (close_in_time(date, letter->email->date))
			hear_backport(bug, letter);
}

static bool agree(const claim *a, const claim *b)
{
	return kf_same_title(a->title, b->title) ||
	       (strlen(a->hash) >= SHORT_HASH && strncmp(a->hash, b->hash, SHORT_HASH) == 0);
}

static int weight_of(const claim *said)
{
	if (g_str_has_prefix(said->title, "Revert \"") && said->by != BY_RECORD)
		return said->by == BY_POSTING ? 0 : 3;
	switch (said->by) {
	case BY_RECORD:
		return (said->status == MERGED ? 9 : 6) + (*said->diff != '\0');
	case BY_COMMIT:
		return 8;
	case BY_COMMAND:
		return 5;
	case BY_BACKPORT:
		return 4;
	default:
		return 1 + said->status;
	}
}

static void complete(claim *fix, const claim *other)
{
	/* A maintainer's tree may be rebased, so a hash from a merged commit is the better one. */
	if (*other->hash && (!*fix->hash || other->status > fix->status ||
			     g_str_has_prefix(other->hash, fix->hash)))
		fix->hash = other->hash;
	fix->status = MAX(fix->status, other->status);
	if (!*fix->title)
		fix->title = other->title;
	if (!*fix->description)
		fix->description = other->description;
	if (!*fix->diff)
		fix->diff = other->diff;
	if (!fix->date)
		fix->date = other->date;
}

void choose_fix(life *bug)
{
	const claim *best = NULL;

	order_series(bug);
	kf_each(const series, line, bug->series)
		hear_series(bug, line);
	for (unsigned i = 0, count = bug->claims->len; i < count; i++)
		confirm(bug, bug->claims->pdata[i]);
	kf_each(const claim, said, bug->claims)
		if (!best || weight_of(said) > weight_of(best))
			best = said;
	if (!best)
		return;

	/* A backport's text and date are second-hand. */
	bug->fix = best->by <= BY_POSTING
			   ? *best
			   : (claim){ best->by, MERGED, best->hash, best->title, "", "", 0 };
	for (witness by = BY_RECORD; by <= BY_COMMAND; by++)
		kf_each(const claim, said, bug->claims)
			if (said->by == by && (said == best || agree(said, best)))
				complete(&bug->fix, said);
	order_series(bug);
}
