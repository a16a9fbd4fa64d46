/* Sorting the postings into lines of work, and telling versions from repeats. */
#include "ingest/life/life.h"

typedef enum {
	UNRELATED,
	TAKEN_OVER,
	SAME_AUTHOR,
	SAME_AUTHOR_AND_FILES,
	SAME_TITLE,
} kinship;

static bool refers_to(const posting *later, const posting *earlier)
{
	kf_each(const mail, from, later->parts)
		kf_each(const mail, to, earlier->parts) {
			kf_span id = { to->email->id, strlen(to->email->id) };

			if (kf_words_have(from->email->refs, id) ||
			    kf_words_have(from->email->cites, id))
				return true;
		}
	return false;
}

/* Rivals choose much the same title for one bug, so that proves nothing here. */
static bool takes_over(life *bug, const posting *post, const posting *latest)
{
	const kf_email *old = latest->main->email, *new = post->main->email;

	if (new->version > old->version)
		return !*new->author || refers_to(post, latest) ||
		       texts_alike(bug, latest->main, post->main);
	/* A maintainer may reword the copy that goes upstream, and drop its version. */
	return new->version == 1 && old->version > 1 && texts_alike(bug, latest->main, post->main);
}

static kinship kinship_of(life *bug, const series *line, const posting *post)
{
	mail *last = line->latest->main;
	const kf_email *old = last->email, *new = post->main->email;
	bool shares_files = kf_words_overlap(old->files, new->files);

	kf_each(const posting, earlier, line->postings)
		if (kf_same_title(earlier->main->email->title, new->title))
			return SAME_TITLE;
	if (!*new->author || !g_str_equal(old->author, new->author))
		return takes_over(bug, post, line->latest) ? TAKEN_OVER : UNRELATED;
	if (new->version > 1)
		return shares_files ? SAME_AUTHOR_AND_FILES : SAME_AUTHOR;
	if (!g_str_equal(new->sender, old->sender))
		return shares_files ? SAME_AUTHOR : UNRELATED;
	return old->version > 1 && read_alike(bug, last, post->main) ? SAME_AUTHOR : UNRELATED;
}

static series *series_for(life *bug, const posting *post)
{
	series *best = NULL;
	kinship closest = UNRELATED;

	kf_each(series, line, bug->series) {
		kinship kin = kinship_of(bug, line, post);

		if (kin != UNRELATED && kin >= closest) {
			best = line;
			closest = kin;
		}
	}
	if (!best) {
		best = g_new0(series, 1);
		best->postings = g_ptr_array_new();
		g_ptr_array_add(bug->series, best);
	}
	return best;
}

/* Version order must agree with posting order: what comes after a v8 is not v1. */
static void extend(series *line, posting *post)
{
	unsigned number = post->main->email->version;

	g_ptr_array_add(line->postings, post);
	if (!line->latest || number > line->latest->main->email->version) {
		line->latest = post;
		line->versions++;
	}
	if (number == line->latest->main->email->version)
		post->version = line->latest;
}

/* Datasets leave out dates. Such a posting goes right after the versions below it. */
static void place_undated(const life *bug, posting *post)
{
	kf_each(const posting, other, bug->postings)
		if (other->main->email->version < post->main->email->version)
			post->time = MAX(post->time, other->main->email->date);
}

static int compare_postings(const void *a, const void *b)
{
	const posting *first = *(posting *const *)a, *second = *(posting *const *)b;
	const kf_email *one = first->main->email, *two = second->main->email;

	if (first->time != second->time)
		return first->time < second->time ? -1 : 1;
	if (one->version != two->version)
		return one->version < two->version ? -1 : 1;
	return strcmp(one->id, two->id);
}

void link_series(life *bug)
{
	kf_each(posting, post, bug->postings)
		if (!post->time)
			place_undated(bug, post);
	g_ptr_array_sort(bug->postings, compare_postings);
	kf_each(posting, post, bug->postings)
		extend(series_for(bug, post), post);
}

static bool led_to_fix(const life *bug, const series *line)
{
	kf_each(const posting, post, line->postings)
		if (bug->fix.title && kf_same_title(post->main->email->title, bug->fix.title))
			return true;
	return false;
}

static int compare_series(const void *a, const void *b, void *bug)
{
	const series *first = *(series *const *)a, *second = *(series *const *)b;

	if (led_to_fix(bug, first) != led_to_fix(bug, second))
		return led_to_fix(bug, first) ? -1 : 1;
	if (first->versions != second->versions)
		return first->versions > second->versions ? -1 : 1;
	return compare_postings(&second->latest, &first->latest);
}

void order_series(life *bug)
{
	g_ptr_array_sort_with_data(bug->series, compare_series, bug);
}
