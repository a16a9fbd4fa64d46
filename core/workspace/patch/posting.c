#include "workspace/patch/posting.h"

#include "base/util.h"

/* git send-email dates the mails of one run a second apart. */
#define SECONDS_BETWEEN_PARTS 10
#define MOST_PARTS_NAMED 12
#define DEEPEST_THREAD 200

typedef struct {
	GPtrArray *postings;
	GHashTable *letter_by_id;
	GHashTable *posting_by_letter;
	GHashTable *latest_by_kind;
} sorting;

static void posting_free(void *data)
{
	kf_posting *posting = data;

	g_ptr_array_unref(posting->parts);
	g_hash_table_unref(posting->numbers);
	g_free(posting);
}

static kf_posting *add_posting(GPtrArray *postings, kf_letter *first)
{
	kf_posting *posting = g_new0(kf_posting, 1);

	posting->first = first;
	posting->parts = g_ptr_array_new();
	posting->numbers = g_hash_table_new(NULL, NULL);
	posting->same_work = posting;
	g_ptr_array_add(postings, posting);
	return posting;
}

static bool has_part(const kf_posting *posting, unsigned part)
{
	return g_hash_table_contains(posting->numbers, GUINT_TO_POINTER(part));
}

static bool has_room(const kf_posting *posting, const kf_letter *letter)
{
	const kf_letter *first = posting->first;

	if (first->subject.version != letter->subject.version ||
	    first->subject.parts != letter->subject.parts)
		return false;
	if (letter->subject.parts)
		return !has_part(posting, letter->subject.part);
	if (first->was_sent != letter->was_sent)
		return false;
	/* format-patch -N makes a series without numbers; "[RFC] x" and "[PATCH] x" are none. */
	if (!letter->was_sent)
		return posting->parts->len > 1 ||
		       !kf_span_equal(first->subject.title, letter->subject.title) ||
		       g_str_equal(first->subject_line, letter->subject_line);

	const kf_letter *last = posting->parts->pdata[posting->parts->len - 1];
	return g_str_equal(last->sender, letter->sender) && letter->time &&
	       letter->time - last->time <= SECONDS_BETWEEN_PARTS &&
	       !kf_span_equal(last->subject.title, letter->subject.title);
}

/* Some put the version on the cover letter alone. */
static void inherit_version(kf_letter *letter, const kf_letter *parent)
{
	if (parent && kf_letter_is_cover(parent) && !letter->subject.has_version &&
	    letter->subject.part && letter->subject.parts == parent->subject.parts)
		letter->subject.version = parent->subject.version;
}

static void sort_in(sorting *sort, kf_letter *letter)
{
	const kf_letter *parent = g_hash_table_lookup(sort->letter_by_id, letter->parent);
	const kf_subject *subject = &letter->subject;

	inherit_version(letter, parent);

	char *kind =
		g_strdup_printf("%u %u %d", subject->version, subject->parts, subject->is_backport);
	kf_posting *posting = g_hash_table_lookup(sort->posting_by_letter, parent);

	if (!posting || !has_room(posting, letter))
		posting = g_hash_table_lookup(sort->latest_by_kind, kind);
	if (!posting || !has_room(posting, letter))
		posting = add_posting(sort->postings, letter);
	g_hash_table_insert(sort->latest_by_kind, kind, posting);
	g_hash_table_insert(sort->posting_by_letter, letter, posting);

	g_hash_table_add(posting->numbers, GUINT_TO_POINTER(subject->part));
	if (kf_letter_is_cover(letter))
		posting->cover = letter;
	else
		g_ptr_array_add(posting->parts, letter);
}

kf_posting *kf_posting_work(kf_posting *posting)
{
	while (posting->same_work != posting)
		posting = posting->same_work = posting->same_work->same_work;
	return posting;
}

/* Links POSTING to the last that had KEY, which this takes. */
static void link_by(GHashTable *seen, char *key, kf_posting *posting, bool versions_must_differ)
{
	kf_posting *other = g_hash_table_lookup(seen, key);

	g_hash_table_insert(seen, key, posting);
	if (other && (!versions_must_differ ||
		      other->first->subject.version != posting->first->subject.version))
		kf_posting_work(posting)->same_work = kf_posting_work(other);
}

static const char *thread_of(const sorting *sort, const kf_letter *letter)
{
	for (int depth = 0; depth < DEEPEST_THREAD; depth++) {
		const char *above = *letter->root ? letter->root : letter->parent;

		if (!*above)
			break;
		letter = g_hash_table_lookup(sort->letter_by_id, above);
		if (!letter)
			return above;
	}
	return letter->id;
}

/* In a queue of one author's many works, the files' numbers are not those of the subjects. */
static bool may_be_queued(const kf_letter *letter)
{
	g_autofree char *own_name =
		g_strdup_printf("^(v\\d+-)?%04u-", MAX(letter->subject.part, 1));

	return *letter->file_name && !g_regex_match_simple(own_name, letter->file_name, 0, 0);
}

static void link_letter(const sorting *sort, GHashTable *seen, kf_posting *posting,
			const kf_letter *letter)
{
	kf_span title = letter->subject.title;
	const char *thread = thread_of(sort, letter);
	const kf_letter *starter = g_hash_table_lookup(sort->letter_by_id, thread);

	posting->by_starter |= starter && g_str_equal(starter->sender, letter->sender);
	if (*thread)
		link_by(seen, g_strconcat("thread ", thread, NULL), posting, false);
	if (title.size)
		link_by(seen, g_strdup_printf("title %.*s", (int)title.size, title.at), posting,
			false);
	/* A new version may have a new title, in a new thread. */
	if (*letter->sender && !may_be_queued(letter))
		link_by(seen, g_strconcat("sender ", letter->sender, NULL), posting, true);
}

static int compare_times(const void *first, const void *second)
{
	const kf_letter *a = *(kf_letter *const *)first, *b = *(kf_letter *const *)second;

	return (a->time > b->time) - (a->time < b->time);
}

static int compare_parts(const void *first, const void *second)
{
	const kf_letter *a = *(kf_letter *const *)first, *b = *(kf_letter *const *)second;

	return (a->subject.part > b->subject.part) - (a->subject.part < b->subject.part);
}

/* An mbox is in any order. But format-patch's dates are the commits', and tell nothing. */
static GPtrArray *in_order_of_posting(const GPtrArray *patches)
{
	GPtrArray *ordered = g_ptr_array_new();
	bool all_sent = true;

	kf_each(kf_letter, letter, patches) {
		all_sent &= letter->was_sent && letter->time;
		g_ptr_array_add(ordered, letter);
	}
	if (all_sent)
		g_ptr_array_sort(ordered, compare_times);
	return ordered;
}

GPtrArray *kf_postings_gather(const GPtrArray *patches, const GPtrArray *letters)
{
	g_autoptr(GPtrArray) ordered = in_order_of_posting(patches);
	g_autoptr(GHashTable) by_id = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GHashTable) by_letter = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) by_kind =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	sorting sort = { g_ptr_array_new_with_free_func(posting_free), by_id, by_letter, by_kind };

	kf_each(kf_letter, letter, letters)
		if (*letter->id && !g_hash_table_contains(by_id, letter->id))
			g_hash_table_insert(by_id, letter->id, letter);
	kf_each(kf_letter, letter, ordered)
		sort_in(&sort, letter);
	kf_each(kf_posting, posting, sort.postings) {
		g_ptr_array_sort(posting->parts, compare_parts);
		if (posting->cover)
			link_letter(&sort, seen, posting, posting->cover);
		kf_each(const kf_letter, letter, posting->parts)
			link_letter(&sort, seen, posting, letter);
	}
	return sort.postings;
}

char *kf_posting_missing(const kf_posting *posting)
{
	unsigned parts = posting->first->subject.parts, named = 0;
	g_autoptr(GString) missing = g_string_new(NULL);

	for (unsigned part = 1; part <= parts && named <= MOST_PARTS_NAMED; part++) {
		if (has_part(posting, part))
			continue;
		if (named++ == MOST_PARTS_NAMED)
			g_string_append(missing, " and more");
		else
			g_string_append_printf(missing, "%s%u/%u", named > 1 ? ", " : "", part,
					       parts);
	}
	return named ? g_string_free(g_steal_pointer(&missing), FALSE) : NULL;
}

bool kf_posting_is_newer(const kf_posting *posting, const kf_posting *other)
{
	const kf_letter *a = posting->first, *b = other->first;
	bool dated = a->was_sent && b->was_sent && a->time != b->time;

	/* A bot's "[tip: ...]" notice, or a backport, comes later but is no new version. */
	if (a->subject.is_patch != b->subject.is_patch)
		return a->subject.is_patch;
	if (a->subject.is_forward != b->subject.is_forward)
		return b->subject.is_forward;
	if (a->subject.is_backport != b->subject.is_backport)
		return b->subject.is_backport;
	/* In an author's thread, another's patch is a suggestion, unless it is the next version. */
	if (posting->by_starter != other->by_starter)
		return posting->by_starter ? a->subject.version >= b->subject.version
					   : a->subject.version > b->subject.version;
	/* Versions count anew after an RFC, and for each sender. */
	if (dated && (a->subject.is_rfc != b->subject.is_rfc || !g_str_equal(a->sender, b->sender)))
		return a->time > b->time;
	if (a->subject.version != b->subject.version)
		return a->subject.version > b->subject.version;
	if (dated)
		return a->time > b->time;
	if (a->subject.is_rfc != b->subject.is_rfc)
		return b->subject.is_rfc;
	return a->order > b->order;
}
