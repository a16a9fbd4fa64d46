/* The versions, their parts and their reviews. */
#include "ingest/life/life.h"

static unsigned part_number(const mail *part)
{
	return part->email->parts ? part->email->part : 1;
}

/* People answer from another address than git sends from. */
static bool is_by_poster(const kf_email *reply, const kf_email *patch)
{
	return (*reply->sender && (g_str_equal(reply->sender, patch->sender) ||
				   g_str_equal(reply->sender, patch->author))) ||
	       (*reply->name && g_ascii_strcasecmp(reply->name, patch->name) == 0);
}

static const char *role_of_reply(const posting *post, const mail *reply)
{
	if (reply->email->kind != KF_EMAIL_COMMENT)
		return kf_email_kind_name(reply->email->kind);
	if (is_by_poster(reply->email, post->main->email) ||
	    (post->version && is_by_poster(reply->email, post->version->main->email)))
		return "answer";
	return post->version ? "review" : "comment";
}

static void write_replies(life *bug, unsigned place, const posting *post, mail *part)
{
	g_autoptr(GPtrArray) replies = replies_to(bug, part);

	kf_each(mail, reply, replies) {
		if (is_posting(reply))
			continue;
		give_role(bug, reply, role_of_reply(post, reply));
		if (!g_str_equal(reply->role, "review"))
			continue;

		g_autofree char *words = kf_text_own_words(read_whole(bug, reply)->body);
		kf_memory_run(bug->memory,
			      "INSERT OR IGNORE INTO reviews VALUES (?, ?, ?, ?, ?, ?, ?)",
			      "siisids", bug->id, place, post->main->email->version,
			      reply->email->id, part_number(part), reply->email->date, words);
	}
}

/* The notes are with the patch, or else in the cover letter. */
static char *changelog_of(life *bug, const posting *post)
{
	mail *first = post->parts->pdata[0];
	g_autofree char *own = kf_text_changelog(read_whole(bug, post->main)->body);

	if (*own || first->email->kind != KF_EMAIL_COVER)
		return g_steal_pointer(&own);
	return kf_text_changelog(read_whole(bug, first)->body);
}

static void write_version(life *bug, unsigned place, const posting *post)
{
	const kf_email *email = post->main->email;
	g_autofree char *changelog = changelog_of(bug, post);

	kf_memory_run(bug->memory, "INSERT INTO versions VALUES (?, ?, ?, ?, ?, ?)", "siisds",
		      bug->id, place, email->version, email->id, email->date, changelog);
	kf_each(const mail, part, post->parts)
		kf_memory_run(bug->memory, "INSERT INTO parts VALUES (?, ?, ?, ?, ?)", "siiis",
			      bug->id, place, email->version, part_number(part), part->email->id);
}

static void write_posting(life *bug, unsigned place, const posting *post)
{
	if (post->version == post)
		write_version(bug, place, post);
	kf_each(mail, part, post->parts) {
		give_role(bug, part, post->version == post ? "patch" : "repost");
		write_replies(bug, place, post, part);
	}
}

void write_versions(life *bug)
{
	unsigned place = 0;

	kf_each(const series, line, bug->series) {
		place++;
		kf_each(const posting, post, line->postings)
			write_posting(bug, place, post);
	}
}
