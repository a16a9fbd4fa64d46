#include "../analyzer.h"

static void summarise(const study *all, section *out)
{
	table *types = group_table(out, "Types", "Bugs by type", "Type");
	unsigned known = 0;

	kf_each(const bug, one, all->bugs)
		known += one->type != NULL;
	for (unsigned i = 0; i <= kf_rules_count(all->taxonomy->bug_types); i++) {
		g_auto(group) members = {};

		kf_each(const bug, one, all->bugs)
			if (g_strcmp0(one->type, type_name(all, i)) == 0)
				group_add(&members, one);
		group_row(types, type_name(all, i), &members, known);
	}
	table_rank(types, 1, G_MAXUINT);
	section_fact(out, "Bugs", "bugs with a title or a report", COUNT, known);
	section_fact(out, "Unknown", "bugs known only from a patch's tag", COUNT,
		     all->bugs->len - known);
}

static json_t *describe(G_GNUC_UNUSED const study *all, const bug *one)
{
	return one->type ? json_string(one->type) : NULL;
}

const analyzer bug_type = {
	.name = "bug-type",
	.title = "Bug types",
	.about = "What kind of crash each bug is, with the size of its fix and the days until it.",
	.summarise = summarise,
	.describe = describe,
};
