#include "../analyzer.h"

static bool is_small_but_slow(const bug *one)
{
	return bug_lines(one) <= 10 && one->days > 180;
}

static bool is_shaped_by_review(const bug *one)
{
	kf_each(const version, old, one->versions)
		if (old->next && old->categories && old->code != old->next->code)
			return true;
	return false;
}

static bool has_moved(const bug *one)
{
	kf_each(const version, old, one->versions)
		if (old->next && *old->files && *old->next->files && !version_files_kept(old))
			return true;
	return false;
}

static bool has_collapsed(const bug *one)
{
	const version *first = one->versions->len > 1 ? one->versions->pdata[0] : NULL;

	return first && first->lines >= 20 && bug_lines(one) * 3 <= first->lines;
}

static bool is_fixed_blind(const bug *one)
{
	return one->repro == REPRO_NONE;
}

static bool is_routine(const bug *one)
{
	return one->patterns && one->from_site <= KF_SAME_FILE && bug_difficulty(one) <= 1;
}

static const struct {
	const char *name, *meaning;
	bool (*holds)(const bug *one);
} clusters[] = {
	{ "misleading-stack", "fixed in no file of the stack", bug_is_outside_stack },
	{ "small-but-slow", "ten lines at most, after half a year", is_small_but_slow },
	{ "shaped-by-review", "the code changed after a classified review", is_shaped_by_review },
	{ "moved-elsewhere", "a version shares no file with the one before", has_moved },
	{ "collapsed", "20 lines or more shrank to a third", has_collapsed },
	{ "fixed-blind", "fixed with no reproducer", is_fixed_blind },
	{ "routine", "a known pattern at the crash site, difficulty 0 or 1", is_routine },
};

static void summarise(const study *all, section *out)
{
	table *rows = group_table(out, "Clusters", "Bugs by cluster", "Cluster");
	table *legend = section_table(
		out, "Examples", "What each means, and its hardest bug",
		COLUMNS(COLUMN("Cluster", TEXT), COLUMN("Meaning", TEXT), COLUMN("Bug", TEXT)));
	g_autoptr(GHashTable) clustered = g_hash_table_new(NULL, NULL);

	for (size_t i = 0; i < G_N_ELEMENTS(clusters); i++) {
		g_auto(group) members = {};
		const bug *hardest = NULL;

		kf_each(const bug, one, all->bugs) {
			if (!clusters[i].holds(one))
				continue;
			group_add(&members, one);
			g_hash_table_add(clustered, (bug *)one);
			if (!hardest || bug_difficulty(one) > bug_difficulty(hardest))
				hardest = one;
		}
		group_row(rows, clusters[i].name, &members, all->bugs->len);
		if (hardest)
			table_add(legend, clusters[i].name, clusters[i].meaning, hardest->id);
	}
	section_fact(out, "Clustered", "of bugs are in at least one cluster", PERCENT,
		     percent(g_hash_table_size(clustered), all->bugs->len));
}

static json_t *describe(G_GNUC_UNUSED const study *all, const bug *one)
{
	json_t *names = json_array();

	for (size_t i = 0; i < G_N_ELEMENTS(clusters); i++)
		if (clusters[i].holds(one))
			json_array_append_new(names, json_string(clusters[i].name));
	return names;
}

const analyzer insight_clusters = {
	.name = "insight-clusters",
	.title = "Insight clusters",
	.about = "Kinds of story that show only when several measures are set side by side.",
	.summarise = summarise,
	.describe = describe,
};
