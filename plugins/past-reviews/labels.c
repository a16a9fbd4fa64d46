/* What reviewers did raise, to score a prediction against. */
#include "archive.h"
#include "lib/each.h"
#include "lib/memory/date.h"
#include "tools.h"

static json_t *list_of(GStrv words)
{
	json_t *list = json_array();

	for (GStrv word = words; *word; word++)
		json_array_append_new(list, json_string(*word));
	g_strfreev(words);
	return list;
}

static json_t *run(kflow_call *call, const json_t *args)
{
	g_autoptr(kf_memory) memory = kf_memory_open(call);
	const archive *past = memory ? archive_get(call, memory) : NULL;
	gint64 since;

	if (!past || !kf_date_argument(call, args, "Since", &since))
		return NULL;

	json_t *labelled = json_array();
	kf_each(const past_series, series, past->series) {
		kf_classes raised = categories_of(series, 0);

		if (raised && series->date >= since)
			json_array_append_new(
				labelled,
				json_pack("{s:s, s:o, s:o}", "MessageId", series->message, "Bugs",
					  list_of(g_strsplit(series->bugs, " ", -1)), "Categories",
					  list_of(kf_rules_names(past->taxonomy->categories,
								 raised))));
	}
	return json_pack("{s:o, s:s}", "Labelled", labelled, "Rules", past->taxonomy->fingerprint);
}

const kflow_tool labels_tool = {
	KFLOW_TOOL_INIT,
	.name = "review-labels",
	.description = "List the memory's series whose reviews have the keywords of some category.",
	.arguments = KFLOW_FIELDS(KFLOW_FIELD("Since", KFLOW_STRING | KFLOW_OPTIONAL,
					      "Only those first posted on or after this day")),
	.results = KFLOW_FIELDS(
		KFLOW_FIELD("Labelled", KFLOW_OBJECT | KFLOW_LIST, "Oldest first",
			    .fields = KFLOW_FIELDS(
				    KFLOW_FIELD("MessageId", KFLOW_STRING, "Of its first version"),
				    KFLOW_FIELD("Bugs", STRINGS,
						"Every id of the bugs that it is about"),
				    KFLOW_FIELD("Categories", STRINGS,
						"Of the reviews of all versions"))),
		KFLOW_FIELD("Rules", KFLOW_STRING, "The checksum of the keyword lists")),
	.run = run,
};
