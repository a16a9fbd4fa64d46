#include "../analyzer.h"

static const char *const verdicts[] = { "neither", "locate only", "test only", "locate and test" };

static bool can_locate(const bug *one)
{
	return one->from_stack <= KF_SAME_FILE;
}

/* An index of verdicts, or -1 if the memory cannot tell. */
static int verdict_of(const bug *one)
{
	if (!one->has_report || !one->files || one->repro == REPRO_UNKNOWN)
		return -1;
	return can_locate(one) + 2 * (one->repro != REPRO_NONE);
}

static void add_verdicts(const study *all, section *out)
{
	table *rows = group_table(out, "Verdicts", "Bugs by what their report is enough for",
				  "Enough to");
	unsigned known = 0;

	kf_each(const bug, one, all->bugs)
		known += verdict_of(one) >= 0;
	for (int verdict = G_N_ELEMENTS(verdicts) - 1; verdict >= 0; verdict--) {
		g_auto(group) members = {};

		kf_each(const bug, one, all->bugs)
			if (verdict_of(one) == verdict)
				group_add(&members, one);
		group_row(rows, verdicts[verdict], &members, known);
	}
}

static void add_reproducers(const study *all, section *out)
{
	static const char *const names[] = { [REPRO_UNKNOWN] = "not known",
					     [REPRO_C] = "C",
					     [REPRO_SYZ] = "syz only",
					     [REPRO_NONE] = "none" };
	table *rows = group_table(out, "Reproducers", "Bugs by reproducer", "Reproducer");

	for (reproducer kind = 0; kind < G_N_ELEMENTS(names); kind++) {
		g_auto(group) members = {};

		kf_each(const bug, one, all->bugs)
			if (one->repro == kind)
				group_add(&members, one);
		group_row(rows, names[kind], &members, all->bugs->len);
	}
	table_rank(rows, 1, G_MAXUINT);
}

static void summarise(const study *all, section *out)
{
	unsigned reports = 0, symbolised = 0, second = 0;

	kf_each(const bug, one, all->bugs) {
		reports += one->has_report;
		symbolised += one->symbolised;
		second += one->has_second_stack;
	}
	section_fact(out, "Reports", "bugs have a report", COUNT, reports);
	section_fact(out, "Symbolised", "of reports name a file to blame", PERCENT,
		     percent(symbolised, reports));
	section_fact(out, "SecondStack", "show an allocation, a free or a rival", PERCENT,
		     percent(second, reports));
	add_verdicts(all, out);
	add_reproducers(all, out);
}

static json_t *describe(G_GNUC_UNUSED const study *all, const bug *one)
{
	return verdict_of(one) < 0 ? NULL : json_string(verdicts[verdict_of(one)]);
}

const analyzer info_sufficiency = {
	.name = "info-sufficiency",
	.title = "Sufficiency of reports",
	.about =
		"Whether a report's stacks locate the file to fix, and a reproducer can test the fix.",
	.summarise = summarise,
	.describe = describe,
};
