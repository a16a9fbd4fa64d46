/* What a file's own record says for it. */
#include <math.h>

#include "candidates.h"

#define YEAR (365.0 * 24 * 3600)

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

static const char *name_of(const char *path)
{
	return path + folder_length(path);
}

/* Files of some names, such as super.c, let in bad state that other files then crash on. */
static void describe_namesakes(candidate *file, const view *in, const GPtrArray *unseen)
{
	const char *name = name_of(file->path);
	double fixes = 0;

	for (unsigned i = 0; i < unseen->len; i++) {
		const known_file *other = unseen->pdata[i];

		if (other != file->known && g_str_equal(name_of(other->path), name))
			fixes += other->unseen_fixes;
	}
	file->features[F_namesakes] = log1p(fixes * 1000 / MAX(1000, in->bugs->len));
}

static GPtrArray *files_with_unseen_fixes(const view *in)
{
	GPtrArray *files = g_ptr_array_new();

	for (unsigned i = 0; i < in->files->len; i++)
		if (((known_file *)in->files->pdata[i])->unseen_fixes > 0)
			g_ptr_array_add(files, in->files->pdata[i]);
	return files;
}

void candidates_read_memory(GPtrArray *candidates, const view *in, const evidence *seen,
			    const search *found)
{
	g_autoptr(GPtrArray) unseen = files_with_unseen_fixes(in);

	for (unsigned i = 0; i < candidates->len; i++) {
		candidate *file = candidates->pdata[i];

		describe_record(file, seen, found);
		describe_voters(file, in);
		describe_namesakes(file, in, unseen);
		if (!file->known)
			continue;
		file->features[F_fixes] = log1p(file->known->fixes);
		file->features[F_unseen_fixes] = log1p(file->known->unseen_fixes);
		file->features[F_fixed_lately] =
			exp((double)(file->known->fixed_at - in->latest) / YEAR);
	}
}
