#include "../analyzer.h"

#define HIGHEST_SCORE 12

static const char *const tiers[] = { "easy", "medium", "hard" };

/* 0 up to EASY, 1 up to MEDIUM, else 2. What is not known costs nothing. */
static int penalty(double value, double easy, double medium)
{
	return (value > easy) + (value > medium);
}

int bug_difficulty(const bug *one)
{
	const version *last =
		one->versions->len ? one->versions->pdata[one->versions->len - 1] : NULL;
	kf_locality locality =
		one->from_stack == KF_LOCALITY_UNKNOWN ? KF_SAME_FILE : one->from_stack;

	if (!one->files)
		return -1;
	return penalty(one->lines, 10, 50) + penalty(one->files, 1, 3) +
	       penalty(last ? last->number : 1, 1, 2) +
	       penalty(locality, KF_SAME_FILE, KF_SAME_SUBSYSTEM) + penalty(one->days, 30, 180) +
	       penalty(one->repro, REPRO_C, REPRO_SYZ);
}

static int tier_of(int score)
{
	return score < 0 ? -1 : penalty(score, 3, 7);
}

static void summarise(const study *all, section *out)
{
	table *rows =
		group_table(out, "Tiers", "Easy is 0 to 3, medium 4 to 7, hard 8 to 12", "Tier");
	table *scores = section_table(out, "Scores", "Bugs by score",
				      COLUMNS(COLUMN("Score", TEXT), CHARTED("Bugs", COUNT)));
	unsigned counts[HIGHEST_SCORE + 1] = {};
	g_auto(sample) scored = {};

	kf_each(const bug, one, all->bugs) {
		int score = bug_difficulty(one);

		if (score >= 0) {
			counts[score]++;
			sample_add(&scored, score);
		}
	}
	for (int tier = 0; tier < (int)G_N_ELEMENTS(tiers); tier++) {
		g_auto(group) members = {};

		kf_each(const bug, one, all->bugs)
			if (tier_of(bug_difficulty(one)) == tier)
				group_add(&members, one);
		group_row(rows, tiers[tier], &members, sample_size(&scored));
	}
	scores->is_series = true;
	for (int score = 0; score <= HIGHEST_SCORE; score++) {
		g_autofree char *label = g_strdup_printf("%d", score);

		table_add(scores, label, counts[score]);
	}
	section_fact(out, "Bugs", "bugs scored", COUNT, sample_size(&scored));
	section_fact(out, "MeanScore", "is the mean score", NUMBER, sample_mean(&scored));
}

static json_t *describe(G_GNUC_UNUSED const study *all, const bug *one)
{
	int score = bug_difficulty(one);

	return score < 0 ? NULL
			 : json_pack("{s:i, s:s}", "Score", score, "Tier", tiers[tier_of(score)]);
}

const analyzer difficulty = {
	.name = "difficulty",
	.title = "Difficulty",
	.about =
		"Up to two points each for lines, files, versions, distance, days and no reproducer.",
	.summarise = summarise,
	.describe = describe,
};
