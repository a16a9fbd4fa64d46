#include "analyzer.h"

void group_add(group *members, const bug *one)
{
	members->bugs++;
	sample_add(&members->lines, bug_lines(one));
	sample_add(&members->files, one->files ? (double)one->files : NAN);
	sample_add(&members->days, one->days);
}

void group_clear(group *members)
{
	sample_clear(&members->lines);
	sample_clear(&members->files);
	sample_clear(&members->days);
}

table *group_table(section *out, const char *name, const char *caption, const char *label)
{
	return section_table(out, name, caption,
			     COLUMNS(COLUMN(label, TEXT), COLUMN("Bugs", COUNT),
				     CHARTED("Share", PERCENT), COLUMN("Median lines", NUMBER),
				     COLUMN("Median files", NUMBER),
				     CHARTED("Median days", NUMBER)));
}

void group_row(table *rows, const char *label, group *members, unsigned total)
{
	if (members->bugs)
		table_add(rows, label, members->bugs, percent(members->bugs, total),
			  sample_median(&members->lines), sample_median(&members->files),
			  sample_median(&members->days));
}

const char *type_name(const study *all, unsigned index)
{
	const kf_rules *types = all->taxonomy->bug_types;

	return index < kf_rules_count(types) ? kf_rules_class(types, index)->name : "other";
}
