#include "../analyzer.h"

typedef enum {
	SAME_CODE,
	SAME_SIZE,
	GREW,
	SHRANK,
	OTHER_FILES,
	CHANGES
} change;

static const char *const names[CHANGES] = { "same code", "same size", "grew", "shrank",
					    "other files" };

static change change_of(const version *old)
{
	if (old->code == old->next->code)
		return SAME_CODE;
	if (!version_files_kept(old))
		return OTHER_FILES;
	if (old->lines == old->next->lines)
		return SAME_SIZE;
	return old->lines < old->next->lines ? GREW : SHRANK;
}

static void add_step(table *rows, const study *all, const char *label, unsigned least,
		     unsigned most)
{
	g_auto(sample) before = {}, after = {}, days = {};

	kf_each(const version, old, all->transitions)
		if (old->number >= least && old->number <= most) {
			sample_add(&before, old->lines);
			sample_add(&after, old->next->lines);
			sample_add(&days, days_between(old->date, old->next->date));
		}
	if (sample_size(&before))
		table_add(rows, label, sample_size(&before), sample_median(&before),
			  sample_median(&after), sample_median(&days));
}

static void summarise(const study *all, section *out)
{
	table *kinds = section_table(out, "Changes", "What became of the diff",
				     COLUMNS(COLUMN("Change", TEXT), COLUMN("Transitions", COUNT),
					     CHARTED("Share", PERCENT)));
	table *steps =
		section_table(out, "Steps", "Medians for each step",
			      COLUMNS(COLUMN("Step", TEXT), CHARTED("Transitions", COUNT),
				      COLUMN("Lines before", NUMBER), COLUMN("Lines after", NUMBER),
				      COLUMN("Days", NUMBER)));
	unsigned counts[CHANGES] = {}, total = all->transitions->len, moved = 0;
	g_auto(sample) shifts = {};

	kf_each(const version, old, all->transitions) {
		counts[change_of(old)]++;
		sample_add(&shifts, version_shift(old));
		moved += version_files_kept(old) <
			 MAX(g_strv_length(old->files), g_strv_length(old->next->files));
	}
	for (change kind = 0; total && kind < CHANGES; kind++)
		table_add(kinds, names[kind], counts[kind], percent(counts[kind], total));
	add_step(steps, all, "v1 to v2", 1, 1);
	add_step(steps, all, "v2 to v3", 2, 2);
	add_step(steps, all, "v3 to v4", 3, 3);
	add_step(steps, all, "later", 4, G_MAXUINT);
	section_fact(out, "Transitions", "transitions to the next version", COUNT, total);
	section_fact(out, "MedianShift", "lines more or fewer, at the median", NUMBER,
		     sample_median(&shifts));
	section_fact(out, "FilesDiffer", "add or drop a file", PERCENT, percent(moved, total));
}

static json_t *describe(G_GNUC_UNUSED const study *all, const bug *one)
{
	json_t *versions = json_array();

	kf_each(const version, posted, one->versions)
		json_array_append_new(versions,
				      json_pack("{s:i, s:i, s:i, s:s*}", "Version", posted->number,
						"Lines", posted->lines, "Files",
						g_strv_length(posted->files), "Then",
						posted->next ? names[change_of(posted)] : NULL));
	return versions;
}

const analyzer patch_diff = {
	.name = "patch-diff",
	.title = "Patch differences",
	.about = "How a patch's diff differs from that of the version before.",
	.summarise = summarise,
	.describe = describe,
};
