#include "../analyzer.h"

typedef struct {
	bool revised, reviewed;
	kf_classes categories, requests;
} reasons;

static reasons reasons_of(const bug *one)
{
	reasons found = {};

	kf_each(const version, old, one->versions)
		if (old->next) {
			found.revised = true;
			found.reviewed |= old->reviews->len > 0;
			found.categories |= old->categories | old->next->noted;
			found.requests |= old->requests;
		}
	return found;
}

static void add_table(section *out, const char *name, const char *caption, const kf_rules *rules,
		      const unsigned *counts, unsigned revised)
{
	table *rows = section_table(out, name, caption,
				    COLUMNS(COLUMN("Reason", TEXT), COLUMN("Series", COUNT),
					    CHARTED("Share", PERCENT)));

	for (unsigned i = 0; i < kf_rules_count(rules); i++)
		if (counts[i])
			table_add(rows, kf_rules_class(rules, i)->name, counts[i],
				  percent(counts[i], revised));
	table_rank(rows, 1, G_MAXUINT);
}

static void summarise(const study *all, section *out)
{
	unsigned categories[KF_CLASSES_MAX] = {}, requests[KF_CLASSES_MAX] = {};
	unsigned revised = 0, unprompted = 0, with_request = 0;

	kf_each(const bug, one, all->series) {
		reasons found = reasons_of(one);

		revised += found.revised;
		unprompted += found.revised && !found.reviewed;
		with_request += found.requests != 0;
		for (unsigned i = 0; i < KF_CLASSES_MAX; i++) {
			categories[i] += !!(found.categories & KF_CLASS_BIT(i));
			requests[i] += !!(found.requests & KF_CLASS_BIT(i));
		}
	}
	section_fact(out, "Series", "series were revised", COUNT, revised);
	section_fact(out, "WithoutReview", "of them with no review to prompt it", PERCENT,
		     percent(unprompted, revised));
	section_fact(out, "WithRequest", "of them after a request about process", PERCENT,
		     percent(with_request, revised));
	add_table(out, "Categories", "Series by category of review or changelog",
		  all->taxonomy->categories, categories, revised);
	add_table(out, "Requests", "Series by request about process", all->taxonomy->requests,
		  requests, revised);
}

static json_t *describe(const study *all, const bug *one)
{
	reasons found = reasons_of(one);

	if (!found.revised)
		return NULL;
	return json_pack("{s:o, s:o}", "Categories",
			 kf_rules_json(all->taxonomy->categories, found.categories), "Requests",
			 kf_rules_json(all->taxonomy->requests, found.requests));
}

const analyzer revision_reasons = {
	.name = "revision-reasons",
	.title = "Revision reasons",
	.about = "Why a series got another version, by its reviews and its author's changelog.",
	.summarise = summarise,
	.describe = describe,
};
