/* Which files are candidates, and what earlier bugs say for each. */
#include <math.h>
#include <string.h>

#include "candidates.h"

#define VOTERS 40
#define FROM_MEMORY 30
#define YEAR (365.0 * 24 * 3600)

/* What earlier bugs say for one of the view's files. */
typedef struct {
	double blamed, function, lead, folder, word, all;
	double votes, sharp_votes, likest, by_crash, by_fix;
	unsigned count; /* for the term in hand */
} tally;

static double *column_for(tally *row, term_kind kind)
{
	switch (kind) {
	case TERM_BLAMED:
		return &row->blamed;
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

static candidate *add_candidate(GPtrArray *candidates, GHashTable *listed, const view *in,
				const char *path)
{
	if (!path || !g_hash_table_add(listed, (void *)path))
		return NULL;

	candidate *added = g_new0(candidate, 1);

	added->path = path;
	added->known = view_file(in, path);
	g_ptr_array_add(candidates, added);
	return added;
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

static GPtrArray *choose(const view *in, const evidence *seen, tally *rows)
{
	GPtrArray *candidates = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GHashTable) listed = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GPtrArray) tied = g_ptr_array_new();
	const GPtrArray *places = seen->stacks[STACK_ALL];

	add_candidate(candidates, listed, in, seen->guilty);
	for (unsigned i = 0; i < places->len; i++)
		add_candidate(candidates, listed, in, ((kf_frame *)places->pdata[i])->file);

	for (unsigned i = 0; i < in->files->len; i++)
		if (promise(&rows[i]) > 0)
			g_ptr_array_add(tied, in->files->pdata[i]);
	g_ptr_array_sort_with_data(tied, compare_promise, rows);
	for (unsigned i = 0; i < MIN(tied->len, FROM_MEMORY); i++)
		add_candidate(candidates, listed, in, ((known_file *)tied->pdata[i])->path);
	return candidates;
}

static unsigned count_hits(const match *each, const known_file *file)
{
	unsigned hits = 0;

	for (unsigned i = 0; file && i < each->bugs->len; i++)
		hits += instance_touches(each->bugs->pdata[i], file);
	return hits;
}

/* The log of how much more often than USUAL the bugs with this term were fixed in the file. */
static double hit_rate(const match *each, const known_file *file, double usual)
{
	if (!each || !each->bugs)
		return 0;
	return log((count_hits(each, file) + 2 * usual) / (each->bugs->len + 2) / usual);
}

static double sightings(const match *each)
{
	return each && each->bugs ? log1p(each->bugs->len) : 0;
}

/* How often was this file to blame when an earlier report showed it? */
static void describe_record(candidate *file, const evidence *seen, const search *found)
{
	const match *anywhere = search_match(found, TERM_PATH, file->path);
	const match *leading = search_match(found, TERM_LEAD, file->path);
	const GPtrArray *places = seen->stacks[STACK_ALL];
	double *features = file->features;

	features[F_common] = anywhere && !anywhere->bugs;
	features[F_sightings] = sightings(anywhere);
	features[F_hit_rate] = hit_rate(anywhere, file->known, 0.1);
	features[F_lead_sightings] = sightings(leading);
	features[F_lead_hit_rate] = hit_rate(leading, file->known, 0.25);
	for (unsigned i = 0; i < places->len; i++) {
		const kf_frame *frame = places->pdata[i];

		if (!frame->file || !g_str_equal(frame->file, file->path))
			continue;

		double rate = hit_rate(search_match(found, TERM_FUNCTION, frame->function),
				       file->known, 0.2);
		double changes = sightings(search_match(found, TERM_CHANGED, frame->function));

		features[F_function_hit_rate] = MAX(features[F_function_hit_rate], rate);
		features[F_function_misses] = MAX(features[F_function_misses], -rate);
		features[F_changed_before] = MAX(features[F_changed_before], changes);
	}
}

static void describe_tally(double *features, const tally *row)
{
	features[F_after_blamed] = row->blamed;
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

static void describe_voters(candidate *file, const view *in)
{
	double total = 0.05, in_folder = 0;

	for (unsigned i = 0; i < MIN(in->bugs->len, VOTERS); i++) {
		const instance *bug = in->bugs->pdata[i];
		bool is_near = false;

		for (unsigned k = 0; k < bug->file_count; k++)
			is_near |= in_same_folder(bug->files[k]->path, file->path);
		total += bug->lexical * bug->lexical;
		in_folder += is_near * bug->lexical * bug->lexical;
		file->features[F_best_likeness] =
			MAX(file->features[F_best_likeness], bug->lexical);
		if (bug->by_crash > 0)
			file->features[F_has_vectors] = 1;
	}
	file->features[F_folder_votes] = sqrt(in_folder / total);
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

		describe_record(file, seen, found);
		describe_voters(file, in);
		if (!file->known)
			continue;
		describe_tally(file->features, &rows[file->known->index]);
		file->features[F_fixes] = log1p(file->known->fixes);
		file->features[F_fixed_lately] =
			exp((double)(file->known->fixed_at - in->latest) / YEAR);
	}
	candidates_read_report(candidates, seen);
	return candidates;
}
