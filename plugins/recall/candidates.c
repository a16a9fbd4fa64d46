/* Which files are candidates: those in the report, and those that earlier bugs point to. */
#include <math.h>
#include <string.h>

#include "candidates.h"

#define FROM_MEMORY 30
#define LIKE_REPORTS 15

/* What earlier bugs say for one of the view's files. */
typedef struct {
	double blamed, guilty, function, lead, folder, word, all;
	double votes, sharp_votes, likest, by_crash, by_fix;
	unsigned count; /* for the term in hand */
} tally;

static double *column_for(tally *row, term_kind kind)
{
	switch (kind) {
	case TERM_BLAMED:
		return &row->blamed;
	case TERM_GUILTY:
		return &row->guilty;
	case TERM_FUNCTION:
		return &row->function;
	case TERM_LEAD:
		return &row->lead;
	case TERM_FOLDER:
		return &row->folder;
	case TERM_WORD:
		return &row->word;
	default:
		return NULL;
	}
}

/* Of the bugs that had a term, what share was fixed in each file? This reaches past the stack. */
static void follow_term(tally *rows, const match *each)
{
	g_autoptr(GPtrArray) touched = g_ptr_array_new();

	for (unsigned i = 0; i < each->bugs->len; i++) {
		const instance *bug = each->bugs->pdata[i];

		for (unsigned k = 0; k < bug->file_count; k++)
			if (!rows[bug->files[k]->index].count++)
				g_ptr_array_add(touched, &rows[bug->files[k]->index]);
	}
	for (unsigned i = 0; i < touched->len; i++) {
		tally *row = touched->pdata[i];
		double share = row->count / (each->bugs->len + 2.0);
		double *best = column_for(row, each->sought->text[0]);

		if (best)
			*best = MAX(*best, share * MIN(1, each->sought->weight));
		row->all += share * each->sought->weight;
		row->count = 0;
	}
}

static void count_votes(tally *rows, const view *in)
{
	double total = 0.05, sharp_total = 0.005;
	unsigned voters = MIN(in->bugs->len, VOTERS);

	for (unsigned i = 0; i < voters; i++) {
		total += pow(((instance *)in->bugs->pdata[i])->lexical, 2);
		sharp_total += pow(((instance *)in->bugs->pdata[i])->lexical, 5);
	}
	for (unsigned i = 0; i < in->bugs->len; i++) {
		const instance *bug = in->bugs->pdata[i];
		double part = 1 / sqrt(MAX(1, bug->file_count));

		for (unsigned k = 0; k < bug->file_count; k++) {
			tally *row = &rows[bug->files[k]->index];

			row->by_crash += part * bug->by_crash;
			row->by_fix += part * bug->by_fix;
			row->likest = MAX(row->likest, bug->lexical);
			if (i >= voters)
				continue;
			row->votes += part * pow(bug->lexical, 2) / total;
			row->sharp_votes += part * pow(bug->lexical, 5) / sharp_total;
		}
	}
}

typedef struct {
	const view *in;
	GPtrArray *candidates;
	GHashTable *by_path;
} shortlist;

static candidate *enlist(shortlist *list, const char *path)
{
	candidate *file = g_hash_table_lookup(list->by_path, path);

	if (file)
		return file;
	file = g_new0(candidate, 1);
	file->path = g_string_chunk_insert(list->in->strings, path);
	file->known = view_file(list->in, path);
	g_ptr_array_add(list->candidates, file);
	g_hash_table_insert(list->by_path, (void *)file->path, file);
	return file;
}

static double promise(const tally *row)
{
	return row->all + 4 * row->votes + 0.3 * (row->by_crash + row->by_fix);
}

static int compare_promise(const void *first, const void *second, void *data)
{
	const known_file *a = *(known_file *const *)first, *b = *(known_file *const *)second;
	const tally *rows = data;
	double lead = promise(&rows[a->index]) - promise(&rows[b->index]);

	return lead > 0 ? -1 : lead < 0 ? 1 : strcmp(a->path, b->path);
}

static void enlist_tied(shortlist *list, tally *rows)
{
	g_autoptr(GPtrArray) tied = g_ptr_array_new();

	for (unsigned i = 0; i < list->in->files->len; i++)
		if (promise(&rows[i]) > 0)
			g_ptr_array_add(tied, list->in->files->pdata[i]);
	g_ptr_array_sort_with_data(tied, compare_promise, rows);
	for (unsigned i = 0; i < MIN(tied->len, FROM_MEMORY); i++)
		enlist(list, ((known_file *)tied->pdata[i])->path);
}

/* A like bug's report shows more of the folder's files, even those that no fix has touched. */
static void enlist_siblings(shortlist *list, const instance *bug, const char *guilty)
{
	g_autofree char *frames = view_frames(list->in, bug);
	g_auto(GStrv) lines = g_strsplit(frames, "\n", 0);
	g_autoptr(GHashTable) counted = g_hash_table_new(g_str_hash, g_str_equal);

	for (char **line = lines; *line; line++) {
		char *space = strrchr(*line, ' ');

		if (space && in_same_folder(space + 1, guilty) &&
		    g_hash_table_add(counted, space + 1))
			enlist(list, space + 1)->features[F_in_like_reports] += bug->lexical;
	}
}

static GPtrArray *choose(const view *in, const evidence *seen, tally *rows)
{
	g_autoptr(GHashTable) by_path = g_hash_table_new(g_str_hash, g_str_equal);
	shortlist list = { in, g_ptr_array_new_with_free_func(g_free), by_path };
	const GPtrArray *places = seen->stacks[STACK_ALL];

	if (seen->guilty)
		enlist(&list, seen->guilty);
	for (unsigned i = 0; i < places->len; i++)
		if (((kf_frame *)places->pdata[i])->file)
			enlist(&list, ((kf_frame *)places->pdata[i])->file);
	enlist_tied(&list, rows);
	for (unsigned i = 0; seen->guilty && i < MIN(in->bugs->len, LIKE_REPORTS); i++)
		if (((instance *)in->bugs->pdata[i])->likeness > 0)
			enlist_siblings(&list, in->bugs->pdata[i], seen->guilty);
	return list.candidates;
}

static void describe_tally(double *features, const tally *row)
{
	features[F_after_blamed] = row->blamed;
	features[F_after_guilty] = row->guilty;
	features[F_after_function] = row->function;
	features[F_after_lead] = row->lead;
	features[F_after_folder] = row->folder;
	features[F_after_word] = row->word;
	features[F_after_all] = log1p(row->all);
	features[F_votes] = sqrt(row->votes);
	features[F_sharp_votes] = sqrt(row->sharp_votes);
	features[F_likest] = row->likest;
	features[F_votes_by_crash] = log1p(row->by_crash);
	features[F_votes_by_fix] = log1p(row->by_fix);
}

GPtrArray *candidates_find(const view *in, const evidence *seen, const search *found)
{
	g_autofree tally *rows = g_new0(tally, in->files->len);

	for (unsigned i = 0; i < found->matches->len; i++)
		if (((match *)found->matches->pdata[i])->bugs)
			follow_term(rows, found->matches->pdata[i]);
	count_votes(rows, in);

	GPtrArray *candidates = choose(in, seen, rows);

	for (unsigned i = 0; i < candidates->len; i++) {
		candidate *file = candidates->pdata[i];

		if (file->known)
			describe_tally(file->features, &rows[file->known->index]);
	}
	candidates_read_report(candidates, seen);
	candidates_read_memory(candidates, in, seen, found);
	return candidates;
}
