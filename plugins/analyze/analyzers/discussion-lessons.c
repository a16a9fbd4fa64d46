#include "../analyzer.h"

#define FIRST_YEAR 2000
#define QUARTERS (4 * 100)
#define LATE_VERSION 4

static unsigned count_reviewers(const bug *one)
{
	g_autoptr(GHashTable) senders = g_hash_table_new(g_str_hash, g_str_equal);

	kf_each(const version, posted, one->versions)
		kf_each(const review, reply, posted->reviews)
			g_hash_table_add(senders, reply->sender);
	return g_hash_table_size(senders);
}

static double hours_to_review(const version *posted)
{
	const review *first = posted->reviews->len ? posted->reviews->pdata[0] : NULL;

	return first ? 24 * days_between(posted->date, first->date) : NAN;
}

/* Counted from FIRST_YEAR; 0 if the date is not known or cannot be true. */
static unsigned quarter_of(gint64 date)
{
	g_autoptr(GDateTime) time = g_date_time_new_from_unix_utc(date);
	int quarter = time ? (g_date_time_get_year(time) - FIRST_YEAR) * 4 +
				      (g_date_time_get_month(time) - 1) / 3
			   : 0;

	return quarter > 0 && quarter < QUARTERS ? quarter : 0;
}

static void add_effort(const study *all, section *out)
{
	table *rows = section_table(out, "Quarters", "Reviews of a series, by when it began",
				    COLUMNS(COLUMN("Quarter", TEXT), COLUMN("Series", COUNT),
					    CHARTED("Of v1", NUMBER), CHARTED("Of v2", NUMBER),
					    CHARTED("Of v3", NUMBER), CHARTED("Of later", NUMBER)));
	unsigned series[QUARTERS] = {}, first = QUARTERS, last = 0;
	double reviews[QUARTERS][LATE_VERSION] = {};

	kf_each(const bug, one, all->series) {
		unsigned at = quarter_of(((version *)one->versions->pdata[0])->date);

		if (!at)
			continue;
		first = MIN(first, at);
		last = MAX(last, at);
		series[at]++;
		kf_each(const version, posted, one->versions)
			reviews[at][CLAMP(posted->number, 1, LATE_VERSION) - 1] +=
				posted->reviews->len;
	}
	rows->is_series = true;
	for (unsigned at = first; at <= last; at++) {
		g_autofree char *label = g_strdup_printf("%u Q%u", FIRST_YEAR + at / 4, at % 4 + 1);
		const double *of = reviews[at], count = series[at] ? (double)series[at] : NAN;

		table_add(rows, label, series[at], of[0] / count, of[1] / count, of[2] / count,
			  of[3] / count);
	}
}

static void add_depth(const study *all, section *out)
{
	static const struct {
		const char *label;
		unsigned least, most;
	} depths[] = { { "none", 0, 0 },
		       { "1", 1, 1 },
		       { "2 to 3", 2, 3 },
		       { "4 to 9", 4, 9 },
		       { "10 or more", 10, G_MAXUINT } };
	table *rows =
		group_table(out, "Depth", "One bug of each series, by its reviews", "Reviews");

	for (size_t i = 0; i < G_N_ELEMENTS(depths); i++) {
		g_auto(group) members = {};

		kf_each(const bug, one, all->series)
			if (one->reviews >= depths[i].least && one->reviews <= depths[i].most)
				group_add(&members, one);
		group_row(rows, depths[i].label, &members, all->series->len);
	}
}

static void summarise(const study *all, section *out)
{
	g_autoptr(GHashTable) people = g_hash_table_new(g_str_hash, g_str_equal);
	g_auto(sample) reviewers = {}, hours = {}, points = {};

	kf_each(const bug, one, all->series) {
		if (one->reviews)
			sample_add(&reviewers, count_reviewers(one));
		kf_each(const version, posted, one->versions) {
			sample_add(&hours, hours_to_review(posted));
			kf_each(const review, reply, posted->reviews) {
				g_hash_table_add(people, reply->sender);
				sample_add(&points, reply->points);
			}
		}
	}
	section_fact(out, "Series", "series", COUNT, all->series->len);
	section_fact(out, "Reviewed", "of them were reviewed", PERCENT,
		     percent(sample_size(&reviewers), all->series->len));
	section_fact(out, "Reviews", "reviews", COUNT, sample_size(&points));
	section_fact(out, "Reviewers", "addresses wrote them", COUNT, g_hash_table_size(people));
	section_fact(out, "MeanReviewers", "reviewers for a reviewed series", NUMBER,
		     sample_mean(&reviewers));
	section_fact(out, "MeanPoints", "sentences of a review match a rule", NUMBER,
		     sample_mean(&points));
	section_fact(out, "MedianHours", "hours to a first review, at the median", NUMBER,
		     sample_median(&hours));
	add_depth(all, out);
	add_effort(all, out);
}

static json_t *describe(G_GNUC_UNUSED const study *all, const bug *one)
{
	return json_pack("{s:i, s:i}", "Reviews", one->reviews, "Reviewers", count_reviewers(one));
}

const analyzer discussion_lessons = {
	.name = "discussion-lessons",
	.title = "Discussions",
	.about =
		"How much review a series gets. Bots, bare tags and the author's answers are not review.",
	.summarise = summarise,
	.describe = describe,
};
