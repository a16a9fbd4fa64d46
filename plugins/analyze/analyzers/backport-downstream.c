#include <string.h>

#include "../analyzer.h"

typedef struct {
	unsigned fixes;
	sample days;
} stable_tree;

static int newest_first(const void *a, const void *b, G_GNUC_UNUSED void *data)
{
	return strverscmp(b, a);
}

static void free_tree(void *data)
{
	sample_clear(&((stable_tree *)data)->days);
	g_free(data);
}

static void add_trees(const study *all, section *out)
{
	table *rows =
		section_table(out, "Trees", "The stable trees with the most backports",
			      COLUMNS(COLUMN("Tree", TEXT), COLUMN("Fixes", COUNT),
				      CHARTED("Share", PERCENT), CHARTED("Median days", NUMBER)));
	g_autoptr(GTree) trees = g_tree_new_full(newest_first, NULL, NULL, free_tree);

	kf_each(const bug, one, all->fixes)
		kf_each(const backport, copy, one->backports) {
			stable_tree *tree = g_tree_lookup(trees, copy->tree);

			if (!tree)
				g_tree_insert(trees, copy->tree, tree = g_new0(stable_tree, 1));
			tree->fixes++;
			sample_add(&tree->days, copy->days);
		}
	for (GTreeNode *node = g_tree_node_first(trees); node; node = g_tree_node_next(node)) {
		const char *name = g_tree_node_key(node);
		stable_tree *tree = g_tree_node_value(node);

		table_add(rows, *name ? name : "not named", tree->fixes,
			  percent(tree->fixes, all->fixes->len), sample_median(&tree->days));
	}
	table_rank(rows, 1, 12);
}

static const char *tags_of(const bug *one)
{
	if (!one->has_description)
		return "message not known";
	return one->tagged_stable ? "Cc: stable" : one->tagged_fixes ? "Fixes: only" : "neither";
}

static void add_tags(const study *all, section *out)
{
	static const char *const kinds[] = { "Cc: stable", "Fixes: only", "neither",
					     "message not known" };
	table *rows = section_table(out, "Tags", "Backports by the fix's tags",
				    COLUMNS(COLUMN("Tags", TEXT), COLUMN("Fixes", COUNT),
					    CHARTED("Backported", PERCENT)));

	for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
		unsigned fixes = 0, backported = 0;

		kf_each(const bug, one, all->fixes)
			if (g_str_equal(tags_of(one), kinds[i])) {
				fixes++;
				backported += one->backports->len > 0;
			}
		if (fixes)
			table_add(rows, kinds[i], fixes, percent(backported, fixes));
	}
}

static void summarise(const study *all, section *out)
{
	g_auto(sample) trees = {}, lags = {};

	kf_each(const bug, one, all->fixes) {
		double first = NAN;

		kf_each(const backport, copy, one->backports)
			first = fmin(first, copy->days);
		sample_add(&lags, first);
		if (one->backports->len)
			sample_add(&trees, one->backports->len);
	}
	section_fact(out, "Fixes", "distinct fixes", COUNT, all->fixes->len);
	section_fact(out, "Backported", "have a backport in the memory", PERCENT,
		     percent(sample_size(&trees), all->fixes->len));
	section_fact(out, "MeanTrees", "trees for each of those", NUMBER, sample_mean(&trees));
	section_fact(out, "MedianDays", "days to the first, at the median", NUMBER,
		     sample_median(&lags));
	add_trees(all, out);
	add_tags(all, out);
}

static json_t *describe(G_GNUC_UNUSED const study *all, const bug *one)
{
	json_t *trees = json_array();

	kf_each(const backport, copy, one->backports)
		json_array_append_new(trees, json_pack("{s:s, s:o?}", "Tree", copy->tree, "Days",
						       json_real(copy->days)));
	return trees;
}

const analyzer backport_downstream = {
	.name = "backport-downstream",
	.title = "Backports",
	.about = "Which fixes reach stable trees, and when. Only what was ingested can be counted.",
	.summarise = summarise,
	.describe = describe,
};
