#include "../analyzer.h"

#define SHOWN 15

/* From 0 to 1, which VALUE reaches at PLENTY. */
static double part(double value, double plenty)
{
	return isnan(value) ? 0 : fmin(value / plenty, 1);
}

/* Six measures of a story worth reading, of equal weight. From 0 to 100. */
static double interest(const bug *one)
{
	kf_classes raised = 0;
	unsigned shift = 0;

	kf_each(const version, posted, one->versions) {
		raised |= posted->categories;
		shift += posted->next ? version_shift(posted) : 0;
	}
	return percent(part(MAX(one->versions->len, 1) - 1, 4) + part(one->reviews, 12) +
			       part(__builtin_popcountll(raised), 6) + part(shift, 60) +
			       part(one->days, 365) + bug_is_outside_stack(one),
		       6);
}

static void summarise(const study *all, section *out)
{
	table *rows = section_table(out, "Cases", "The highest scores; show-bug tells each story",
				    COLUMNS(COLUMN("Bug", TEXT), COLUMN("Score", NUMBER),
					    COLUMN("Versions", COUNT), COLUMN("Reviews", COUNT),
					    COLUMN("Days", NUMBER), COLUMN("Fix", TEXT)));

	kf_each(const bug, one, all->series)
		table_add(rows, one->id, interest(one), one->versions->len, one->reviews, one->days,
			  one->fix_title);
	table_rank(rows, 1, SHOWN);
	section_fact(out, "Series", "series ranked", COUNT, all->series->len);
}

static json_t *describe(G_GNUC_UNUSED const study *all, const bug *one)
{
	return json_real(interest(one));
}

const analyzer case_studies = {
	.name = "case-studies",
	.title = "Case studies",
	.about =
		"Bugs worth reading: many versions, reviews and concerns, or a slow or distant fix.",
	.summarise = summarise,
	.describe = describe,
};
