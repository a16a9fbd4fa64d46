#include "report.h"
#include "shorten.h"
#include "triage.h"

static json_t *read_diff(kflow_call *call, const json_t *args)
{
	json_int_t limit = kflow_int(args, "DiffLimit", G_MAXSSIZE);
	const char *arch = kflow_string(args, "FactsFor", NULL);

	if (limit < LEAST_DIFF_LIMIT)
		return kflow_bad_input(call, "DiffLimit must be at least %d bytes",
				       LEAST_DIFF_LIMIT);

	const kflow_bytes *shown = kflow_show_change(call);
	g_autoptr(change) studied = shown && arch ? change_study(call, arch) : NULL;
	if (!shown || (arch && !studied))
		return NULL;

	g_autoptr(GString) diff = shorten_patch(shown->data, shown->size, limit);
	json_t *results = json_pack("{s:o}", "PatchDiff", kflow_text(diff->str, diff->len));
	if (studied)
		report_facts(studied, limit, results);
	return results;
}

const kflow_tool read_patch_diff = {
	KFLOW_TOOL_INIT,
	.name = "read-patch-diff",
	.description = "Show the change under study: its author, its message and its diff.",
	.arguments = KFLOW_FIELDS(
		DIFF_LIMIT_FIELD,
		KFLOW_FIELD("FactsFor", KFLOW_STRING | KFLOW_OPTIONAL,
			    "An architecture, to also get Facts and ChangedFunctions")),
	.results = KFLOW_FIELDS(
		KFLOW_FIELD("PatchDiff", KFLOW_STRING, "The change, as `git show` prints it"),
		FACT_FIELDS(KFLOW_OPTIONAL)),
	.run = read_diff,
};
