/* Finds what was said about this version of the series. */
#include "lib/mail/text.h"
#include "lib/mail/words.h"
#include "lib/mbox/subject.h"
#include "revise.h"

#define MOST_COMMENTS 500
#define LONGEST_COMMENT 12000
#define DEEPEST_REPLY 200

typedef struct {
	const kf_submission *series;
	GPtrArray *mails;
	GHashTable *by_id; /* kf_thread_mail */
	GHashTable *parts; /* from a Message-ID to its kf_part */
	GHashTable *answered;
} discussion;

static void discussion_clear(discussion *self)
{
	g_ptr_array_unref(self->mails);
	g_hash_table_unref(self->by_id);
	g_hash_table_unref(self->parts);
	g_hash_table_unref(self->answered);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(discussion, discussion_clear)

static bool is_posting(const kf_email *email)
{
	return email->kind == KF_EMAIL_PATCH || email->kind == KF_EMAIL_COVER ||
	       email->kind == KF_EMAIL_BACKPORT;
}

static const kf_part *part_with_title(const kf_submission *series, const char *title)
{
	kf_each(const kf_part, part, series->parts)
		if (kf_same_title(part->subject, title))
			return part;
	return series->cover && kf_same_title(series->cover->subject, title) ? series->cover : NULL;
}

static int oldest_first(const void *first, const void *second)
{
	const kf_thread_mail *a = *(kf_thread_mail *const *)first,
			     *b = *(kf_thread_mail *const *)second;

	return (a->email->date > b->email->date) - (a->email->date < b->email->date);
}

/* A commit does not know how it was posted, but the thread has the mail with its title. */
static void adopt_postings(json_t *json, const kf_submission *series, const GPtrArray *mails)
{
	kf_each(const kf_thread_mail, mail, mails) {
		const kf_part *part = mail->email->kind == KF_EMAIL_PATCH
					      ? part_with_title(series, mail->email->title)
					      : NULL;
		json_t *patch =
			part ? json_array_get(json_object_get(json, "Patches"), part->number - 1)
			     : NULL;

		if (patch && !*part->id &&
		    (!*part->prefix || mail->email->version == series->version)) {
			const char *notes = strstr(mail->email->body, "\n---\n");

			json_object_set_new(patch, "Headers", json_string(mail->headers));
			json_object_set_new(patch, "Notes", json_string(notes ?: ""));
		}
	}
}

static bool read_mails(kflow_call *call, const char *path, GPtrArray *mails)
{
	const kflow_bytes *others = kflow_other_mails(call);
	g_autoptr(kf_stream) file = *path ? kf_stream_of_file(path) : NULL;

	if (!others)
		return false;
	kf_thread_read_text(mails, (kf_span){ others->data, others->size });
	if (file)
		kf_thread_read(mails, file);
	if (file && kf_stream_error(file))
		return kflow_bad_input(call, "cannot read %s: %s", path, kf_stream_error(file));
	g_ptr_array_sort(mails, oldest_first);
	return true;
}

static kf_submission *read_series(kflow_call *call, const GPtrArray *mails)
{
	g_autoptr(kf_submission) given = kf_submission_read(call, NULL);
	json_t *json = given ? json_deep_copy(given->json) : NULL;

	if (!json)
		return NULL;
	adopt_postings(json, given, mails);

	kf_submission *series = kf_submission_of(json);
	kf_submission_find_cover(series, mails);
	return series;
}

static const kf_email *parent_of(const discussion *all, const kf_email *email, const kf_part **part)
{
	kf_each_word(ancestor, email->refs) {
		g_autofree char *id = kf_span_dup(ancestor);
		const kf_thread_mail *mail = g_hash_table_lookup(all->by_id, id);

		if ((*part = g_hash_table_lookup(all->parts, id)) || mail)
			return mail ? mail->email : NULL;
	}
	return NULL;
}

/* The patch or cover letter that a mail is about; NULL if that is another version's. */
static const kf_part *subject_of(const discussion *all, const kf_email *email)
{
	for (unsigned depth = 0; depth < DEEPEST_REPLY && !is_posting(email); depth++) {
		const kf_part *part = NULL;
		const kf_email *parent = parent_of(all, email, &part);

		if (part)
			return part;
		if (!parent) {
			bool is_this_version = email->version == all->series->version ||
					       !*kf_submission_head(all->series)->prefix;

			return is_this_version ? part_with_title(all->series, email->title) : NULL;
		}
		email = parent;
	}
	return NULL;
}

static bool is_by_author(const kf_part *part, const kf_email *email)
{
	g_autofree char *from = kf_header_text(part->headers, "From");
	g_autofree char *both = g_strconcat(from, part->author, NULL);
	g_autofree char *address = g_strconcat("<", email->sender, ">", NULL);

	return strcasestr(both, address);
}

static void index_mails(discussion *all)
{
	kf_each(kf_part, part, all->series->parts)
		g_hash_table_insert(all->parts, part->id, part);
	if (all->series->cover)
		g_hash_table_insert(all->parts, all->series->cover->id, all->series->cover);
	kf_each(kf_thread_mail, mail, all->mails) {
		const char *refs = mail->email->refs;

		if (!g_hash_table_contains(all->by_id, mail->email->id))
			g_hash_table_insert(all->by_id, mail->email->id, mail);
		if (is_by_author(all->series->parts->pdata[0], mail->email))
			g_hash_table_add(all->answered, kf_span_dup(kf_words_take(&refs)));
	}
}

/* The end of a quote shows what a remark is about. The rest is in the patch. */
static json_t *shorten(const kf_email *email)
{
	g_autofree char *whole = g_strconcat(email->body, "\n", email->diff, NULL);
	g_autofree char *text = kf_pattern_replace("(?m)^>.*\\n(?=(?:>.*\\n){12})", whole, "");
	g_autofree char *safe = kf_pattern_replace("(?i)<(?=/?comment)", text, "< ");

	return kflow_text(safe, MIN(strlen(g_strchomp(safe)), LONGEST_COMMENT));
}

static void add_comment(json_t *comments, const discussion *all, const kf_thread_mail *mail,
			const kf_part *part)
{
	const kf_email *email = mail->email;
	const char *role = email->kind == KF_EMAIL_BOT ? "bot"
			   : is_by_author(part, email) ? "author"
						       : "reviewer";
	bool needs_reply = g_str_equal(role, "reviewer") &&
			   !(*email->id && g_hash_table_contains(all->answered, email->id));

	json_array_append_new(comments,
			      json_pack("{s:I, s:i, s:o, s:s, s:b, s:o, s:s}", "Number",
					(json_int_t)json_array_size(comments) + 1, "Patch",
					part->number, "From", name_and_address(email), "Role", role,
					"NeedsReply", needs_reply, "Text", shorten(email),
					"Headers", mail->headers));
}

static void read_replies(const discussion *all, json_t *comments, json_t *offers, json_t *notes)
{
	kf_each(const kf_thread_mail, mail, all->mails) {
		const kf_email *email = mail->email;
		const kf_part *part = subject_of(all, email);

		if (!part || (*email->id && g_hash_table_lookup(all->by_id, email->id) != mail))
			continue;
		if (email->kind == KF_EMAIL_COMMENT || email->kind == KF_EMAIL_BOT)
			add_comment(comments, all, mail, part);
		if (email->kind == KF_EMAIL_APPLIED)
			json_array_append_new(notes,
					      json_sprintf("%s says that it is applied, and may "
							   "want a patch on top.",
							   email->sender));
		if (!is_by_author(part, email))
			collect_tags(offers, email, part->number, notes);
	}
}

/* Such a diff has lost bytes on its way here, and could not be written out again. */
static bool check_encoding(kflow_call *call, const kf_submission *series)
{
	kf_each(const kf_part, part, series->parts)
		if (series->parts->len > 1 && strstr(part->diff, "\xef\xbf\xbd"))
			return kflow_bad_input(
				call, "the diff of patch %u is not UTF-8; revise that patch alone",
				part->number);
	return true;
}

static json_t *run(kflow_call *call, const json_t *args)
{
	g_auto(discussion) all = {
		.mails = kf_thread_new(),
		.by_id = g_hash_table_new(g_str_hash, g_str_equal),
		.parts = g_hash_table_new(g_str_hash, g_str_equal),
		.answered = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
	};
	g_autoptr(kf_submission) series = read_mails(call, text_of(args, "Thread"), all.mails)
						  ? read_series(call, all.mails)
						  : NULL;
	g_autoptr(json_t) comments = json_array(), offers = json_array(), notes = json_array();

	if (!series || !check_encoding(call, series))
		return NULL;
	all.series = series;
	index_mails(&all);
	read_replies(&all, comments, offers, notes);
	if (!json_array_size(comments) && !json_array_size(offers))
		return kflow_bad_input(
			call,
			"there is no comment or tag on v%u of \"%.72s\"; give --patch the "
			"whole thread as an mbox, or name that with --thread",
			series->version, kf_submission_head(series)->subject);
	if (json_array_size(comments) > MOST_COMMENTS)
		return kflow_bad_input(call, "the thread has %zu comments, and the limit is %d",
				       json_array_size(comments), MOST_COMMENTS);
	return json_pack("{s:O, s:O, s:O, s:O}", "Series", series->json, "Comments", comments,
			 "Offers", offers, "ThreadNotes", notes);
}

const kflow_tool thread_tool = {
	KFLOW_TOOL_INIT,
	.name = "revise-thread",
	.description = "Gather the comments and tags that the change has had in its thread.",
	.arguments =
		KFLOW_FIELDS(KFLOW_FIELD("Thread", KFLOW_PATH | KFLOW_OPTIONAL,
					 "An mbox, perhaps packed, besides what --patch holds")),
	.results = KFLOW_FIELDS(
		KFLOW_FIELD("Series", KFLOW_OBJECT, "As from review-read"),
		KFLOW_FIELD("Comments", OBJECTS, "On this version", .fields = comment_fields),
		KFLOW_FIELD("Offers", OBJECTS, "The tags in its replies", .fields = offer_fields),
		KFLOW_FIELD("ThreadNotes", STRINGS, "What the author should know")),
	.run = run,
};
