#include "checks.h"

void complain(inspection *in, const char *check, const kf_part *part, const char *format, ...)
{
	g_autofree char *source = g_strconcat("check: ", check, NULL);
	va_list values;

	va_start(values, format);
	g_autofree char *text = g_strdup_vprintf(format, values);
	va_end(values);
	json_array_append_new(in->findings,
			      point_new("commit_message", text,
					(place){ .part = part ? part->number : 0 }, source));
}

bool is_among(const char *people, const char *wanted)
{
	g_autofree char *address = kf_pattern_extract("([^<>\\s]+@[^<>\\s]+)", wanted);
	g_autofree char *name = kf_pattern_extract("^\"?([^\"<]+ [^\"<]+?)\"? <", wanted);

	for (const char *at = people; address && (at = strcasestr(at, address)); at++)
		if (at == people || strchr(" <,:\n", at[-1]))
			return true;
	return name && strcasestr(people, name);
}

static json_t *run(kflow_call *call, const json_t *args)
{
	const char *report = kflow_string(args, "CrashReport", "");
	g_autoptr(kf_submission) series = kf_submission_read(call, args);
	g_autoptr(kf_crash_facts) facts = NULL;

	if (!series)
		return NULL;
	if (*report)
		kf_crash_free(kf_crash_read(report, strlen(report), &facts));

	inspection in = { call, args, series, facts, json_array(), json_array() };
	if (*kf_submission_head(series)->author) {
		check_tags(&in);
		check_fixed_commits(&in);
		check_tree(&in);
		check_changelog(&in);
	} else {
		json_array_append_new(in.notes, json_string("The change is neither a commit nor a "
							    "mail, so no tags were checked."));
	}
	check_recipients(&in);
	check_style(&in);
	return json_pack("{s:o, s:o}", "Findings", in.findings, "CheckNotes", in.notes);
}

const kflow_tool checks_tool = {
	KFLOW_TOOL_INIT,
	.name = "review-checks",
	.description = "Find what is wrong with a patch's tags, tree, changelog and recipients.",
	.arguments = KFLOW_FIELDS(
		KF_SUBMISSION_FIELDS,
		KFLOW_FIELD("CrashReport", KFLOW_STRING | KFLOW_OPTIONAL, "What the patch fixes"),
		KFLOW_FIELD("Maintainers", STRINGS | KFLOW_OPTIONAL, "From maintainers"),
		KFLOW_FIELD("Lists", STRINGS | KFLOW_OPTIONAL, "From maintainers"),
		KFLOW_FIELD("Checkpatch", STRINGS | KFLOW_OPTIONAL, "Its output for each patch")),
	.results = KFLOW_FIELDS(KFLOW_FIELD("Findings", OBJECTS, "One point for each fault",
					    .fields = point_fields),
				KFLOW_FIELD("CheckNotes", STRINGS, "What could not be checked")),
	.run = run,
};
