#include "../analyzer.h"

static void add_type(table *rows, const study *all, const char *type)
{
	unsigned bugs = 0, outside = 0;

	kf_each(const bug, one, all->bugs)
		if (one->from_stack != KF_LOCALITY_UNKNOWN && g_strcmp0(one->type, type) == 0) {
			bugs++;
			outside += bug_is_outside_stack(one);
		}
	if (bugs)
		table_add(rows, type, bugs, percent(outside, bugs));
}

static void summarise(const study *all, section *out)
{
	table *levels =
		section_table(out, "Levels", "Bugs by the nearest change of their fix",
			      COLUMNS(COLUMN("Locality", TEXT), COLUMN("From site", COUNT),
				      CHARTED("Site share", PERCENT), COLUMN("From stack", COUNT),
				      CHARTED("Stack share", PERCENT)));
	table *types = section_table(
		out, "ByType", "Fixes outside the stack's files, by bug type",
		COLUMNS(COLUMN("Type", TEXT), COLUMN("Bugs", COUNT), CHARTED("Outside", PERCENT)));
	unsigned site[KF_LOCALITY_UNKNOWN] = {}, stack[KF_LOCALITY_UNKNOWN] = {};
	unsigned known = 0, outside = 0;

	kf_each(const bug, one, all->bugs)
		if (one->from_site != KF_LOCALITY_UNKNOWN) {
			known++;
			site[one->from_site]++;
			stack[one->from_stack]++;
			outside += bug_is_outside_stack(one);
		}
	for (kf_locality level = 0; known && level < KF_LOCALITY_UNKNOWN; level++)
		table_add(levels, kf_locality_name(level), site[level], percent(site[level], known),
			  stack[level], percent(stack[level], known));
	for (unsigned i = 0; i < kf_rules_count(all->taxonomy->bug_types); i++)
		add_type(types, all, type_name(all, i));
	table_rank(types, 1, 10);
	section_fact(out, "Bugs", "bugs whose report and fix name files", COUNT, known);
	section_fact(out, "OutsideStack", "are fixed in no file of the stack", PERCENT,
		     percent(outside, known));
}

static json_t *describe(G_GNUC_UNUSED const study *all, const bug *one)
{
	return json_pack("{s:s, s:s}", "FromSite", kf_locality_name(one->from_site), "FromStack",
			 kf_locality_name(one->from_stack));
}

const analyzer fix_locality = {
	.name = "fix-locality",
	.title = "Fix locality",
	.about =
		"How far the fix is from the site that the crash is blamed on, and from any frame.",
	.summarise = summarise,
	.describe = describe,
};
