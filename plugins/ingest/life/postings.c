/*
 * Finding every posting of a fix for the bug. Some name the bug or stand in its thread. The rest
 * are reached from those: by title, by a link or a reply, or as the same author's next version.
 */
#include "ingest/life/life.h"

/* Far above any real bug's, and a bound on the work that made-up mail can cause. */
#define MOST_POSTINGS 500
#define DEEPEST_THREAD 100

static bool is_patch(const mail *letter)
{
	return letter->email->kind == KF_EMAIL_PATCH;
}

static int relevance(const life *bug, const mail *part)
{
	return is_patch(part) ? 1 + names_bug(bug, part) + 2 * is_claimed(bug, part->email->title)
			      : 0;
}

/* A maintainer's batch of other people's patches is no series. */
static bool is_batch(const GPtrArray *parts)
{
	const char *author = NULL;

	kf_each(const mail, part, parts) {
		if (is_patch(part) && author && !g_str_equal(author, part->email->author))
			return true;
		if (is_patch(part))
			author = part->email->author;
	}
	return false;
}

static void add_posting(life *bug, mail *found)
{
	if (found->posting || bug->postings->len >= MOST_POSTINGS)
		return;

	g_autoptr(GPtrArray) parts = parts_with(bug, found);
	mail *main = found;

	kf_each(mail, part, parts)
		if (relevance(bug, part) > relevance(bug, main))
			main = part;
	if (!is_patch(main) || main->posting)
		return;
	if (is_batch(parts)) {
		g_ptr_array_set_size(parts, 0);
		g_ptr_array_add(parts, main);
	}

	posting *post = g_new(posting, 1);
	*post = (posting){ main, g_steal_pointer(&parts), main->email->date, NULL };
	kf_each(mail, part, post->parts)
		part->posting = post;
	g_ptr_array_add(bug->postings, post);
}

static bool have_version_like(const life *bug, const mail *patch)
{
	kf_each(const posting, post, bug->postings)
		if (post->main->email->version == patch->email->version &&
		    (g_str_equal(post->main->email->author, patch->email->author) ||
		     kf_same_title(post->main->email->title, patch->email->title)))
			return true;
	return false;
}

/* FILES may be "". One fix often gains tags for further bugs from version to version. */
static void add_titled(life *bug, const char *title, const char *files, gint64 date)
{
	kf_each(mail, patch, ask_mails(bug, key_of(MAILS_TITLED, title)))
		if (is_patch(patch) && !patch->posting && close_in_time(date, patch->email->date) &&
		    (!*files || kf_words_overlap(files, patch->email->files)) &&
		    !(names_only_others(bug, patch) && have_version_like(bug, patch)))
			add_posting(bug, patch);
}

/* Whether OTHER could be a version of KNOWN that has not been found yet. */
static bool fills_gap(const life *bug, const mail *known, const mail *other)
{
	const kf_email *one = known->email, *two = other->email;

	return is_patch(other) && !other->posting && one->version != two->version &&
	       (one->version < two->version) == (one->date < two->date) &&
	       close_in_time(one->date, two->date) && !names_only_others(bug, other) &&
	       !have_version_like(bug, other);
}

/* LINKED is any mail of a posting that a link or a reply ties to KNOWN. */
static void add_linked(life *bug, mail *known, mail *linked)
{
	if (!linked || linked->posting || linked->email->version == known->email->version)
		return;

	g_autoptr(GPtrArray) parts = parts_with(bug, linked);
	mail *best = NULL;
	double best_score = 0;

	kf_each(mail, part, parts) {
		bool is_plausible =
			kf_words_overlap(known->email->files, part->email->files) ||
			(parts->len == 1 && g_str_equal(known->email->author, part->email->author));
		double score = 1 + similarity(known->email->title, part->email->title);

		if (is_plausible && score > best_score && fills_gap(bug, known, part)) {
			best = part;
			best_score = score;
		}
	}
	if (best)
		add_posting(bug, best);
}

static mail *posting_above(life *bug, mail *letter)
{
	for (int depth = 0; letter && depth < DEEPEST_THREAD; depth++) {
		if (is_posting(letter))
			return letter;
		letter = parent_of(bug, letter);
	}
	return NULL;
}

static void follow_links(life *bug, mail *known, mail *part)
{
	g_autoptr(GPtrArray) replies = replies_to(bug, part);

	add_linked(bug, known, posting_above(bug, parent_of(bug, part)));
	kf_each_word(cited, part->email->cites)
		add_linked(bug, known, posting_above(bug, ask_mail(bug, cited)));
	kf_each(mail, citing, ask_mails(bug, key_of(MAILS_CITING, part->email->id)))
		add_linked(bug, known, citing);
	kf_each(mail, reply, replies)
		if (is_posting(reply))
			add_linked(bug, known, reply);
}

/* STEP is 1 for the next version and -1 for the one before. */
static void add_retitled(life *bug, mail *known, int step)
{
	const kf_email *email = known->email;

	for (int periods = 0; periods < 2; periods++) {
		gint64 date = email->date + step * periods * LIKENESS_PERIOD;
		unsigned files = 0;

		kf_each_word(file, email->files) {
			gint64 key =
				key_of_likeness(email->author, email->version + step, file, date);

			if (files++ == LIKENESS_FILES)
				break;
			kf_each(mail, other, ask_mails(bug, key))
				if (fills_gap(bug, known, other) && read_alike(bug, known, other))
					add_posting(bug, other);
		}
	}
}

static void add_other_versions(life *bug, const posting *post)
{
	mail *main = post->main, *first = post->parts->pdata[0];

	add_titled(bug, main->email->title, main->email->files, main->email->date);
	follow_links(bug, main, main);
	if (first != main)
		follow_links(bug, main, first);
	if (main->email->version > 1)
		add_retitled(bug, main, -1);
	add_retitled(bug, main, 1);
}

/* A dataset's account of a version gives way to the mail itself. */
static bool is_superseded(const life *bug, const posting *post)
{
	kf_each(const posting, other, bug->postings)
		if (post->main->rank == RANK_MADE_UP && other->main->rank != RANK_MADE_UP &&
		    other->main->email->version == post->main->email->version &&
		    kf_same_title(other->main->email->title, post->main->email->title))
			return true;
	return false;
}

void find_postings(life *bug)
{
	kf_each(mail, lead, bug->leads)
		if (is_patch(lead))
			add_posting(bug, lead);
	kf_each(const claim, said, bug->claims) {
		g_autofree char *files = kf_text_files(said->diff);

		add_titled(bug, said->title, files, said->by == BY_COMMAND ? 0 : said->date);
	}
	kf_each(mail, lead, bug->leads)
		if (lead->email->kind == KF_EMAIL_COVER)
			add_posting(bug, lead);
	kf_each(const posting, post, bug->postings)
		add_other_versions(bug, post);

	for (unsigned i = bug->postings->len; i--;) {
		posting *post = bug->postings->pdata[i];

		if (!is_superseded(bug, post))
			continue;
		kf_each(mail, part, post->parts)
			part->posting = NULL;
		g_ptr_array_remove_index(bug->postings, i);
	}
}
