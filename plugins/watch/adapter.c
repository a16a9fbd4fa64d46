/* The bugs that a fine-tuned model has seen. A review of one would be recited, not made. */
#include "watch.h"

#define FORMAT 1
#define REMEDY "copy the adapter's folder again as training wrote it"

/* Without its byte order mark. */
static char *read_part(kflow_call *call, const char *adapter, const char *name)
{
	g_autofree char *path = g_build_filename(adapter, name, NULL);
	g_autofree char *text = NULL;
	g_autoptr(GError) error = NULL;

	if (g_file_get_contents(path, &text, NULL, &error))
		return kf_pattern_replace("^\\xef\\xbb\\xbf", text, "");
	kflow_bad_input(call, "the adapter's training list cannot be checked: %s; " REMEDY,
			error->message);
	return NULL;
}

static json_t *run(kflow_call *call, const json_t *args)
{
	const char *adapter = kflow_string(args, "Adapter", "");
	g_autofree char *description = read_part(call, adapter, "training.json");
	g_autofree char *list = description ? read_part(call, adapter, "training-ids.txt") : NULL;

	if (!list)
		return NULL;

	g_autoptr(json_t) record = json_loads(description, 0, NULL);
	json_int_t expected = kflow_int(record, "IdCount", 0);
	if (kflow_int(record, "Format", 0) != FORMAT || expected < 1)
		return kflow_bad_input(call, "%s/training.json lacks Format %d or IdCount; " REMEDY,
				       adapter, FORMAT);

	/* A set, so that a line given twice does not make up for one that is lost. */
	g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(json_t) ids = json_array();
	for (kf_span rest = { list, strlen(list) }; rest.size;) {
		kf_span line = kf_span_trim(kf_span_take(&rest));

		if (kf_pattern_search("^[^#\\s]\\S*$", line.at, line.size, NULL) &&
		    g_hash_table_add(seen, g_ascii_strdown(line.at, (gssize)line.size)))
			json_array_append_new(ids, kflow_text(line.at, line.size));
	}
	if (json_array_size(ids) < (size_t)expected)
		return kflow_bad_input(
			call,
			"%s/training-ids.txt lists %zu bugs, but the adapter was trained on %lld; " REMEDY,
			adapter, json_array_size(ids), expected);
	return json_pack("{s:O}", "TrainedOn", ids);
}

const kflow_tool adapter_tool = {
	KFLOW_TOOL_INIT,
	.name = "watch-adapter",
	.description =
		"Read the bugs that an adapter was trained on, and fail unless all are there.",
	.arguments =
		KFLOW_FIELDS(KFLOW_FIELD("Adapter", KFLOW_PATH, "The folder that training wrote")),
	.results = KFLOW_FIELDS(KFLOW_FIELD("TrainedOn", STRINGS, "Their ids")),
	.run = run,
};
