#include "../analyzer.h"

static void add_usual_pattern(table *rows, const study *all, const char *type)
{
	const kf_rules *patterns = all->taxonomy->fix_patterns;
	unsigned counts[KF_CLASSES_MAX] = {}, bugs = 0, best = 0;

	kf_each(const bug, one, all->bugs) {
		if (!one->files || g_strcmp0(one->type, type) != 0)
			continue;
		bugs++;
		for (unsigned i = 0; i < kf_rules_count(patterns); i++)
			counts[i] += !!(one->patterns & KF_CLASS_BIT(i));
	}
	for (unsigned i = 0; i < kf_rules_count(patterns); i++)
		if (counts[i] > counts[best])
			best = i;
	if (counts[best])
		table_add(rows, type, bugs, kf_rules_class(patterns, best)->name,
			  percent(counts[best], bugs));
}

static void summarise(const study *all, section *out)
{
	const kf_rules *patterns = all->taxonomy->fix_patterns;
	table *rows = group_table(out, "Patterns", "Bugs by the pattern of their fix", "Pattern");
	table *usual = section_table(out, "ByType", "The most frequent pattern for each bug type",
				     COLUMNS(COLUMN("Type", TEXT), COLUMN("Bugs", COUNT),
					     COLUMN("Pattern", TEXT), CHARTED("Share", PERCENT)));
	g_auto(sample) matches = {};
	unsigned matched = 0;

	kf_each(const bug, one, all->bugs) {
		if (one->files)
			sample_add(&matches, __builtin_popcountll(one->patterns));
		matched += one->patterns != 0;
	}
	for (unsigned i = 0; i < kf_rules_count(patterns); i++) {
		g_auto(group) members = {};

		kf_each(const bug, one, all->bugs)
			if (one->patterns & KF_CLASS_BIT(i))
				group_add(&members, one);
		group_row(rows, kf_rules_class(patterns, i)->name, &members, sample_size(&matches));
	}
	for (unsigned i = 0; i < kf_rules_count(all->taxonomy->bug_types); i++)
		add_usual_pattern(usual, all, type_name(all, i));
	table_rank(rows, 1, G_MAXUINT);
	table_rank(usual, 1, 10);
	section_fact(out, "Bugs", "bugs whose fix has a diff", COUNT, sample_size(&matches));
	section_fact(out, "Matched", "match at least one pattern", PERCENT,
		     percent(matched, sample_size(&matches)));
	section_fact(out, "MeanPatterns", "patterns in a fix, on average", NUMBER,
		     sample_mean(&matches));
}

static json_t *describe(const study *all, const bug *one)
{
	return one->files ? kf_rules_json(all->taxonomy->fix_patterns, one->patterns) : NULL;
}

const analyzer fix_pattern = {
	.name = "fix-pattern",
	.title = "Fix patterns",
	.about = "The idioms that a fix's diff and subject show. A fix can have several, or none.",
	.summarise = summarise,
	.describe = describe,
};
