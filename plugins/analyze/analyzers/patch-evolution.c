#include "../analyzer.h"

/* The share of the categories raised that the next version's changelog names too. */
static double responsiveness(const version *old)
{
	return percent(__builtin_popcountll(old->categories & old->next->noted),
		       __builtin_popcountll(old->categories));
}

static void add_category(table *rows, const study *all, unsigned index)
{
	g_auto(sample) shifts = {};
	unsigned noted = 0;

	kf_each(const version, old, all->transitions)
		if (old->categories & KF_CLASS_BIT(index)) {
			sample_add(&shifts, version_shift(old));
			noted += !!(old->next->noted & KF_CLASS_BIT(index));
		}

	unsigned count = sample_size(&shifts);

	if (count)
		table_add(rows, kf_rules_class(all->taxonomy->categories, index)->name, count,
			  percent(count, all->transitions->len), sample_mean(&shifts),
			  sample_median(&shifts), percent(noted, count));
}

static void summarise(const study *all, section *out)
{
	table *rows = section_table(
		out, "Categories", "Transitions by feedback. Shift is in lines more or fewer",
		COLUMNS(COLUMN("Category", TEXT), COLUMN("Transitions", COUNT),
			CHARTED("Share", PERCENT), CHARTED("Mean shift", NUMBER),
			COLUMN("Median shift", NUMBER), COLUMN("In changelog", PERCENT)));
	unsigned total = all->transitions->len, reviewed = 0, changelogs = 0;
	g_auto(sample) responses = {};

	kf_each(const version, old, all->transitions) {
		reviewed += old->reviews->len > 0;
		changelogs += old->next->has_changelog;
		sample_add(&responses, responsiveness(old));
	}
	for (unsigned i = 0; i < kf_rules_count(all->taxonomy->categories); i++)
		add_category(rows, all, i);
	table_rank(rows, 1, G_MAXUINT);
	section_fact(out, "Transitions", "transitions to the next version", COUNT, total);
	section_fact(out, "Reviewed", "follow a review", PERCENT, percent(reviewed, total));
	section_fact(out, "Classified", "follow one that a rule matches", PERCENT,
		     percent(sample_size(&responses), total));
	section_fact(out, "WithChangelog", "have a changelog", PERCENT, percent(changelogs, total));
	section_fact(out, "Responsiveness", "of the categories raised are in it", PERCENT,
		     sample_mean(&responses));
}

static json_t *describe(const study *all, const bug *one)
{
	const kf_rules *categories = all->taxonomy->categories;
	json_t *transitions = json_array();

	kf_each(const version, old, one->versions)
		if (old->next)
			json_array_append_new(
				transitions,
				json_pack("{s:i, s:i, s:o, s:o}", "From", old->number, "Shift",
					  version_shift(old), "Feedback",
					  kf_rules_json(categories, old->categories), "Changelog",
					  kf_rules_json(categories, old->next->noted)));
	return transitions;
}

const analyzer patch_evolution = {
	.name = "patch-evolution",
	.title = "Patch evolution",
	.about = "What reviewers said of one version, against what changed in the next.",
	.summarise = summarise,
	.describe = describe,
};
