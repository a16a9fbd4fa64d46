#include "../analyzer.h"

/* Every other category, a user's own too, is about what the code does. */
static const char *const concerns[] = {
	"commit_message", "documentation", "style_convention",
	"scope",          "config_build",  "performance",
};

static kf_classes bit_of(const study *all, const char *category)
{
	int index = kf_rules_find(all->taxonomy->categories, category);

	return index < 0 ? 0 : KF_CLASS_BIT(index);
}

static kf_classes all_concerns(const study *all)
{
	kf_classes set = 0;

	for (size_t i = 0; i < G_N_ELEMENTS(concerns); i++)
		set |= bit_of(all, concerns[i]);
	return set;
}

/* Counts the transitions with any of WANTED, and those of them with no functional feedback. */
static unsigned count(const study *all, kf_classes wanted, unsigned *alone)
{
	kf_classes functional = ~all_concerns(all);
	unsigned found = 0;

	*alone = 0;
	kf_each(const version, old, all->transitions)
		if (old->categories & wanted) {
			found++;
			*alone += !(old->categories & functional);
		}
	return found;
}

static void summarise(const study *all, section *out)
{
	table *rows = section_table(out, "Concerns", "Transitions by concern",
				    COLUMNS(COLUMN("Concern", TEXT), COLUMN("Transitions", COUNT),
					    CHARTED("Share", PERCENT),
					    CHARTED("With no functional one", PERCENT)));
	unsigned total = all->transitions->len, alone;
	unsigned any = count(all, all_concerns(all), &alone);

	section_fact(out, "Any", "of transitions follow such a concern", PERCENT,
		     percent(any, total));
	section_fact(out, "Only", "follow no other kind", PERCENT, percent(alone, total));
	for (size_t i = 0; i < G_N_ELEMENTS(concerns); i++) {
		unsigned found = count(all, bit_of(all, concerns[i]), &alone);

		if (found)
			table_add(rows, concerns[i], found, percent(found, total),
				  percent(alone, found));
	}
	table_rank(rows, 1, G_MAXUINT);
}

static json_t *describe(const study *all, const bug *one)
{
	kf_classes raised = 0;

	kf_each(const version, old, one->versions)
		raised |= old->next ? old->categories : 0;
	return kf_rules_json(all->taxonomy->categories, raised & all_concerns(all));
}

const analyzer non_functional = {
	.name = "non-functional",
	.title = "Non-functional revisions",
	.about = "Revisions after feedback that is not about what the code does.",
	.summarise = summarise,
	.describe = describe,
};
