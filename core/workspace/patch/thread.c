#include "workspace/patch/thread.h"

#include "base/text.h"
#include "base/util.h"
#include "workspace/patch/log.h"
#include "workspace/patch/posting.h"

#define TITLE_WIDTH 72

typedef struct {
	unsigned covers, replies, duplicates, others;
} skipped;

/* The versions of one piece of work. */
typedef struct {
	kf_posting *newest, *complete; /* the newest that is complete, or NULL */
	unsigned versions;
} work;

static char *identity(const kf_letter *letter)
{
	if (*letter->id)
		return g_strdup_printf("%s %u %u", letter->id, letter->subject.version,
				       letter->subject.part);

	g_autofree char *sum =
		g_compute_checksum_for_data(G_CHECKSUM_SHA1, (const guchar *)letter->mail.whole.at,
					    kf_span_trim(letter->mail.whole).size);
	/* A queue of bare diffs may well hold the same one twice. */
	return g_strconcat(sum, letter->is_mail ? "" : letter->file_name, NULL);
}

/* Some mail clients put no "Re:" before the subject. */
static bool is_reply(const kf_letter *letter, GHashTable *by_id)
{
	const kf_letter *parent =
		*letter->parent ? g_hash_table_lookup(by_id, letter->parent) : NULL;

	return letter->subject.is_reply ||
	       (parent && g_str_equal(parent->subject_line, letter->subject_line) &&
		!g_str_equal(parent->sender, letter->sender));
}

/* A file in a folder that has lost its diff must not be passed over. */
static bool must_have_diff(const kf_letter *letter)
{
	return *letter->file_name && !letter->was_sent && !strstr(letter->file_name, "cover");
}

/* The cover letters, and the letters with a diff that are no replies. */
static GPtrArray *find_patches(const GPtrArray *letters, kf_mime *mime, skipped *left)
{
	g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GHashTable) by_id = g_hash_table_new(g_str_hash, g_str_equal);
	GPtrArray *patches = g_ptr_array_new();

	kf_each(kf_letter, letter, letters)
		g_hash_table_insert(by_id, letter->id, letter);
	kf_each(kf_letter, letter, letters) {
		if (!g_hash_table_add(seen, identity(letter))) {
			left->duplicates++;
		} else if (is_reply(letter, by_id)) {
			left->replies++;
		} else if (kf_letter_is_cover(letter)) {
			left->covers++;
			g_ptr_array_add(patches, letter);
		} else if (kf_letter_open(letter, mime) || must_have_diff(letter)) {
			g_ptr_array_add(patches, letter);
		} else {
			left->others++;
		}
	}
	return patches;
}

static void add_count(GString *list, unsigned count, const char *one, const char *many)
{
	if (count)
		g_string_append_printf(list, "%s%u %s", list->len ? ", " : "", count,
				       count == 1 ? one : many);
}

static void note_skipped(const skipped *left, kf_series *series)
{
	g_autoptr(GString) list = g_string_new(NULL);

	add_count(list, left->covers, "cover letter", "cover letters");
	add_count(list, left->replies, "reply", "replies");
	add_count(list, left->duplicates, "duplicate", "duplicates");
	add_count(list, left->others, "mail with no diff", "mails with no diff");
	if (list->len)
		kf_series_note(series, "skipped %s", list->str);
}

static char *describe(const kf_posting *posting)
{
	const kf_letter *letter = posting->cover ? posting->cover : posting->parts->pdata[0];
	g_autofree char *title = kf_span_dup(letter->subject.title);
	g_autofree char *excerpt = kf_text_excerpt(title, TITLE_WIDTH);

	return g_strdup_printf("v%u of \"%s\"", posting->first->subject.version, excerpt);
}

static GPtrArray *find_works(const GPtrArray *postings)
{
	g_autoptr(GHashTable) by_posting = g_hash_table_new(NULL, NULL);
	GPtrArray *works = g_ptr_array_new_with_free_func(g_free);

	kf_each(kf_posting, posting, postings) {
		work *found = g_hash_table_lookup(by_posting, kf_posting_work(posting));
		g_autofree char *missing = kf_posting_missing(posting);

		if (!found) {
			found = g_new0(work, 1);
			g_hash_table_insert(by_posting, kf_posting_work(posting), found);
			g_ptr_array_add(works, found);
		}
		found->versions++;
		if (!found->newest || kf_posting_is_newer(posting, found->newest))
			found->newest = posting;
		if (!missing && (!found->complete || kf_posting_is_newer(posting, found->complete)))
			found->complete = posting;
	}
	return works;
}

/* A queue is made of single patches out of many series, so that gaps in it mean nothing. */
static kf_posting *choose_version(const work *versions, bool is_queue, kf_series *series,
				  GError **error)
{
	kf_posting *chosen = versions->complete ? versions->complete : versions->newest;
	g_autofree char *newest = describe(versions->newest);
	g_autofree char *taken = describe(chosen);
	g_autofree char *missing = kf_posting_missing(versions->newest);

	if (!versions->complete && !is_queue) {
		kf_fail(error, KF_ERROR_INPUT,
			"%s is incomplete: missing %s; save the whole thread, or give one patch alone",
			newest, missing);
		return NULL;
	}
	if (versions->versions > 1)
		kf_series_note(series, "took %s, the newest%s of %u postings", taken,
			       missing && versions->complete ? " complete one" : "",
			       versions->versions);
	if (missing)
		kf_series_note(series, "%s is incomplete: missing %s", newest, missing);
	return chosen;
}

static int compare_order(const void *first, const void *second)
{
	const kf_letter *a = *(kf_letter *const *)first, *b = *(kf_letter *const *)second;

	return (a->order > b->order) - (a->order < b->order);
}

static bool take_postings(const GPtrArray *postings, kf_mime *mime, kf_series *series,
			  GError **error)
{
	g_autoptr(GPtrArray) works = find_works(postings);
	g_autoptr(GPtrArray) letters = g_ptr_array_new();
	const kf_letter *first = ((const kf_posting *)postings->pdata[0])->first;
	bool is_queue = works->len > 1 && *first->file_name;

	kf_each(const work, versions, works) {
		kf_posting *chosen = choose_version(versions, is_queue, series, error);

		if (!chosen)
			return false;
		g_ptr_array_extend(letters, chosen->parts, NULL, NULL);
		if (chosen->cover && !series->base_commit) {
			kf_letter_open(chosen->cover, mime);
			series->base_commit = g_strdup(chosen->cover->base_commit);
		}
	}
	if (is_queue)
		g_ptr_array_sort(letters, compare_order);
	kf_each(kf_letter, letter, letters)
		if (!kf_letter_take(letter, mime, series, error))
			return false;
	if (!series->patches->len)
		return kf_fail(error, KF_ERROR_INPUT, "it holds cover letters, and no patch");

	/* `git log -p --format=email` looks like format-patch, but runs backwards. */
	if (postings->len == 1 && !first->subject.parts && !*first->file_name &&
	    kf_log_direction(series->patches) < 0)
		kf_log_reverse(series->patches);
	return true;
}

/* With no patch in the thread, a reply counts only if it presents its diff as one. */
static bool take_from_replies(const GPtrArray *letters, kf_mime *mime, kf_series *series,
			      GError **error)
{
	kf_letter *latest = NULL;
	unsigned with_diff = 0;

	kf_each(kf_letter, letter, letters) {
		with_diff += kf_letter_open(letter, mime);
		if (letter->is_submitted && (!latest || letter->time >= latest->time))
			latest = letter;
	}
	if (latest) {
		kf_series_note(series, "took the patch in the reply from %s", latest->sender);
		return kf_letter_take(latest, mime, series, error);
	}
	if (!with_diff)
		return kf_fail(error, KF_ERROR_INPUT, "none of its %u mails holds a diff",
			       letters->len);
	return kf_fail(
		error, KF_ERROR_INPUT,
		"none of its %u mails is a patch, and diffs in replies (it has %u) are skipped; to use one, save that mail alone",
		letters->len, with_diff);
}

/* Whoever names one mail means that mail, be it a reply or the middle of a series. */
static bool take_alone(kf_letter *letter, kf_mime *mime, kf_series *series, GError **error)
{
	const kf_subject *subject = &letter->subject;

	if (kf_letter_is_cover(letter) && !subject->is_reply)
		return kf_fail(
			error, KF_ERROR_INPUT,
			"it is only the cover letter (0/%u) of a series; save the whole thread",
			subject->parts);
	if (subject->parts > 1 && !subject->is_reply)
		kf_series_note(series, "this is patch %u/%u; the other parts are missing",
			       subject->part, subject->parts);
	return kf_letter_take(letter, mime, series, error);
}

static kf_posting *posting_with(const GPtrArray *postings, const char *id)
{
	kf_each(kf_posting, posting, id ? postings : NULL) {
		if (posting->cover && g_str_equal(posting->cover->id, id))
			return posting;
		kf_each(const kf_letter, part, posting->parts)
			if (g_str_equal(part->id, id))
				return posting;
	}
	return NULL;
}

/* Whoever names a patch by its Message-ID means that version, even if the thread has a later one.
 */
static GPtrArray *narrow(const GPtrArray *postings, kf_series *series)
{
	kf_posting *wanted = posting_with(postings, series->wanted);
	GPtrArray *meant = g_ptr_array_new();

	kf_each(kf_posting, posting, postings) {
		if (!wanted || posting == wanted) {
			g_ptr_array_add(meant, posting);
		} else if (kf_posting_work(posting) == kf_posting_work(wanted) &&
			   kf_posting_is_newer(posting, wanted)) {
			g_autofree char *later = describe(posting);

			kf_series_note(series, "the thread also has the later %s", later);
		}
	}
	return meant;
}

bool kf_thread_choose(const GPtrArray *letters, kf_mime *mime, kf_series *series, GError **error)
{
	if (letters->len == 1)
		return take_alone(letters->pdata[0], mime, series, error);

	skipped left = { 0 };
	g_autoptr(GPtrArray) patches = find_patches(letters, mime, &left);
	if (!patches->len)
		return take_from_replies(letters, mime, series, error);

	g_autoptr(GPtrArray) postings = kf_postings_gather(patches, letters);
	g_autoptr(GPtrArray) meant = narrow(postings, series);
	if (!take_postings(meant, mime, series, error))
		return false;
	note_skipped(&left, series);
	kf_each(const kf_letter, letter, letters)
		kf_letter_keep(letter, series);
	return true;
}
