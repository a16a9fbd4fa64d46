#include <string.h>

#include "analyzer.h"
#include "lib/memory/date.h"

#define FIGURES_FORMAT 1

extern const analyzer bug_type, fix_pattern, fix_locality, difficulty, revision_reasons,
	discussion_lessons, patch_diff, non_functional, info_sufficiency, patch_evolution,
	backport_downstream, case_studies, insight_clusters;

static const analyzer *const analyzers[] = {
	&bug_type,         &fix_pattern,        &fix_locality,        &difficulty,
	&revision_reasons, &discussion_lessons, &patch_diff,          &non_functional,
	&info_sufficiency, &patch_evolution,    &backport_downstream, &case_studies,
	&insight_clusters,
};

static bool is_named(const json_t *names, const char *name)
{
	for (size_t i = 0; i < json_array_size(names); i++)
		if (g_ascii_strcasecmp(json_string_value(json_array_get(names, i)), name) == 0)
			return true;
	return false;
}

/* The analyzers that NAMES lists, or all if it is empty. */
static GPtrArray *choose(kflow_call *call, const json_t *names)
{
	g_autoptr(GPtrArray) chosen = g_ptr_array_new();
	g_autoptr(json_t) known = json_array();
	g_autoptr(GString) list = g_string_new(NULL);

	for (size_t i = 0; i < G_N_ELEMENTS(analyzers); i++) {
		json_array_append_new(known, json_string(analyzers[i]->name));
		g_string_append_printf(list, "%s%s", i ? ", " : "", analyzers[i]->name);
		if (!json_array_size(names) || is_named(names, analyzers[i]->name))
			g_ptr_array_add(chosen, (analyzer *)analyzers[i]);
	}
	for (size_t i = 0; i < json_array_size(names); i++) {
		const char *name = json_string_value(json_array_get(names, i));

		if (!is_named(known, name)) {
			kflow_bad_input(call, "there is no analyzer '%s'; there are %s", name,
					list->str);
			return NULL;
		}
	}
	return g_steal_pointer(&chosen);
}

static json_t *explain_emptiness(kflow_call *call, kf_memory *memory)
{
	gint64 bugs = kf_memory_int(memory, "SELECT count(*) FROM bugs", "");
	gint64 fixed = kf_memory_int(memory, "SELECT count(*) FROM fixes", "");

	if (!bugs)
		return kflow_bad_input(call, "the memory is empty; fill it with "
					     "`kflow run ingest --sources PATH-OR-URL`");
	if (!fixed)
		return kflow_bad_input(call, "no bug in the memory has a fix yet; add patches or a "
					     "kernel's log with `kflow run ingest --sources PATH`");
	return kflow_bad_input(call,
			       "none of the memory's %" G_GINT64_FORMAT
			       " bugs with a fix fits Status, Subsystem, Since and Before",
			       fixed);
}

static char *describe_scope(const study *all)
{
	unsigned merged = 0, applied = 0;

	kf_each(const bug, one, all->bugs) {
		merged += g_str_equal(one->fix_status, "merged");
		applied += g_str_equal(one->fix_status, "applied");
	}
	return g_strdup_printf(
		"Bugs with a fix: %u. Of these, %u merged, %u applied, %u only posted.",
		all->bugs->len, merged, applied, all->bugs->len - merged - applied);
}

static bool attach_records(kflow_call *call, const study *all, const GPtrArray *chosen)
{
	g_autoptr(GString) lines = g_string_new(NULL);

	kf_each(const bug, one, all->bugs) {
		g_autoptr(json_t) record =
			json_pack("{s:o, s:o}", "Id", kflow_text(one->id, strlen(one->id)), "Title",
				  kflow_text(one->title, strlen(one->title)));

		kf_each(const analyzer, tool, chosen)
			json_object_set_new(record, tool->name,
					    tool->describe(all, one) ?: json_null());

		g_autofree char *line = json_dumps(record, JSON_COMPACT | JSON_REAL_PRECISION(6));

		g_string_append_printf(lines, "%s\n", line);
	}
	return kflow_attach(call, "bugs.jsonl", lines->str, lines->len);
}

static json_t *report(const study *all, const GPtrArray *chosen)
{
	g_autoptr(GPtrArray) sections = g_ptr_array_new_with_free_func(section_free);

	kf_each(const analyzer, tool, chosen) {
		section *found = section_new(tool->name, tool->title, tool->about);

		tool->summarise(all, found);
		g_ptr_array_add(sections, found);
	}

	g_autofree char *scope = describe_scope(all);
	g_autofree char *text = sections_to_text(sections, scope);
	g_autofree char *html = sections_to_html(sections, "How kernel fixes evolve", scope);

	return json_pack("{s:{s:i, s:s, s:i, s:o}, s:s, s:s}", "Figures", "Format", FIGURES_FORMAT,
			 "Rules", all->taxonomy->fingerprint, "Bugs", all->bugs->len, "Analyzers",
			 sections_to_json(sections), "Tables", text, "Html", html);
}

static json_t *analyze(kflow_call *call, const json_t *args)
{
	selection which = { .status = kflow_string(args, "Status", "posted"),
			    .subsystem = kflow_string(args, "Subsystem", NULL) };
	g_autoptr(GPtrArray) chosen = choose(call, json_object_get(args, "Only"));
	if (!chosen || !kf_date_argument(call, args, "Since", &which.since) ||
	    !kf_date_argument(call, args, "Before", &which.before))
		return NULL;

	g_autoptr(kf_taxonomy) taxonomy = kf_taxonomy_open(call);
	if (!taxonomy)
		return NULL;

	g_autoptr(kf_memory) memory = kf_memory_open(call);
	g_autoptr(study) all = memory ? study_load(call, memory, taxonomy, &which) : NULL;
	if (!all)
		return NULL;
	if (!all->bugs->len)
		return explain_emptiness(call, memory);
	return attach_records(call, all, chosen) ? report(all, chosen) : NULL;
}

static const kflow_tool tool = {
	KFLOW_TOOL_INIT,
	.name = "analyze-memory",
	.description = "Measures how the bugs in the memory were fixed and reviewed.",
	.arguments = KFLOW_FIELDS(
		KFLOW_FIELD("Only", OPTIONAL_STRING | KFLOW_LIST,
			    "Analyzers to run; by default all"),
		KFLOW_FIELD("Status", OPTIONAL_STRING, "How far a fix must have got",
			    .choices = KFLOW_CHOICES("posted", "applied", "merged")),
		KFLOW_FIELD("Subsystem", OPTIONAL_STRING, "Only bugs with this label of syzbot's"),
		KFLOW_FIELD("Since", OPTIONAL_STRING, "Only bugs reported on or after this day"),
		KFLOW_FIELD("Before", OPTIONAL_STRING, "Only bugs reported before this day")),
	.results =
		KFLOW_FIELDS(KFLOW_FIELD("Figures", KFLOW_OBJECT, "Every figure, by analyzer"),
			     KFLOW_FIELD("Tables", KFLOW_STRING, "The same for a terminal"),
			     KFLOW_FIELD("Html", KFLOW_STRING, "The same as a page with charts")),
	.run = analyze,
};

KFLOW_PLUGIN(KFLOW_NEEDS_DATA | KFLOW_NEEDS_SHARED, &tool);
