#include <kflow/plugin.h>
#include <string.h>

#include "text.h"

#define REPORT_SIZE 6000
#define PATCH_SIZE 6000
#define LONGEST_FIELD 4000

static json_t *take_text(char *text)
{
	g_autofree char *owned = text;

	return kflow_text(owned, strlen(owned));
}

static json_t *cut(G_GNUC_UNUSED kflow_call *call, const json_t *args)
{
	return json_pack(
		"{so so}", "ReportExcerpt",
		take_text(advice_cut_report(kflow_string(args, "CrashReport", ""), REPORT_SIZE)),
		"PatchExcerpt",
		take_text(advice_cut_patch(kflow_string(args, "CandidatePatch", ""), PATCH_SIZE)));
}

static const kflow_tool excerpt_tool = {
	KFLOW_TOOL_INIT,
	.name = "advice-excerpt",
	.description =
		"Shortens a crash report and a patch to 6,000 bytes each, for a small model.",
	.arguments = KFLOW_FIELDS(
		KFLOW_FIELD("CrashReport", KFLOW_STRING, "A report, a log or syzbot's mail"),
		KFLOW_FIELD("CandidatePatch", KFLOW_STRING | KFLOW_OPTIONAL, "A diff or its mail")),
	.results = KFLOW_FIELDS(
		KFLOW_FIELD("ReportExcerpt", KFLOW_STRING, "The crash, without its register dumps"),
		KFLOW_FIELD("PatchExcerpt", KFLOW_STRING,
			    "The start of the message, and the diff")),
	.run = cut,
};

static const kflow_field advice_fields[] = {
	KFLOW_FIELD("RootCause", KFLOW_STRING, "Where the cause probably lies"),
	KFLOW_FIELD("Constraints", KFLOW_STRING, "What any fix must keep true"),
	KFLOW_FIELD("Strategy", KFLOW_STRING, "The kind of change to make"),
	KFLOW_FIELD("Pitfalls", KFLOW_STRING, "What reviewers would send back"),
	{ .name = NULL },
};

static void check_field(GString *faults, const char *name, const char *text)
{
	size_t length = g_utf8_strlen(text, -1);

	if (!length) {
		g_string_append_printf(faults, "\n- %s is empty", name);
	} else if (length > LONGEST_FIELD) {
		g_string_append_printf(faults, "\n- %s has %zu characters; keep it under %d", name,
				       length, LONGEST_FIELD);
	} else {
		g_autofree char *code = advice_find_code(text);

		if (code)
			g_string_append_printf(faults, "\n- %s holds code (%s); say it in words",
					       name, code);
	}
}

static json_t *check(kflow_call *call, const json_t *args)
{
	g_autoptr(GString) faults = g_string_new(NULL);
	json_auto_t *results = json_object();

	for (const kflow_field *field = advice_fields; field->name; field++) {
		char *text = g_strstrip(advice_plain(kflow_string(args, field->name, "")));

		check_field(faults, field->name, text);
		json_object_set_new(results, field->name, take_text(text));
	}
	if (faults->len)
		return kflow_mistake(call, "correct these and give the results again:%s",
				     faults->str);
	return json_incref(results);
}

static const kflow_tool check_tool = {
	KFLOW_TOOL_INIT,
	.name = "advice-validate",
	.description =
		"Checks that an advisor's four fields are filled in, short and free of code. "
		"Returns them trimmed, or names all their faults.",
	.arguments = advice_fields,
	.results = advice_fields,
	.run = check,
};

KFLOW_PLUGIN(KFLOW_NEEDS_NOTHING, &excerpt_tool, &check_tool);
