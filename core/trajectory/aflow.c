#include "trajectory/aflow.h"

#include "trajectory/spans.h"

const kf_aflow_field kf_aflow_fields[] = {
	{ "Model", "model" },
	{ "Error", "error" },
	{ "Args", "args" },
	{ "Results", "results" },
	{ "Instruction", "instruction" },
	{ "Prompt", "prompt" },
	{ "Reply", "reply" },
	{ "Thoughts", "thoughts" },
	{ "InputTokens", "input_tokens" },
	{ "OutputTokens", "output_tokens" },
	{ "OutputThoughtsTokens", "thinking_tokens" },
	{ 0 },
};

static json_t *rfc3339(const json_t *microseconds)
{
	g_autoptr(GDateTime) epoch = g_date_time_new_from_unix_utc(0);
	g_autoptr(GDateTime) time = g_date_time_add(epoch, json_integer_value(microseconds));
	g_autofree char *text = time ? g_date_time_format(time, "%m-%dT%H:%M:%S.%fZ") : NULL;

	return microseconds && text ? json_sprintf("%04d-%s", g_date_time_get_year(time), text)
				    : NULL;
}

static json_t *aflow_span(const json_t *row, json_int_t seq)
{
	json_t *span = json_pack("{s:I, s:O, s:O, s:O, s:o*, s:o*}", "Seq", seq, "Nesting",
				 json_object_get(row, "nesting"), "Type",
				 json_object_get(row, "type"), "Name", json_object_get(row, "name"),
				 "Started", rfc3339(json_object_get(row, "started")), "Finished",
				 rfc3339(json_object_get(row, "finished")));

	for (const kf_aflow_field *field = kf_aflow_fields; field->name; field++) {
		json_t *value = json_object_get(row, field->column);

		if (json_string_length(value) || json_object_size(value) ||
		    json_integer_value(value))
			json_object_set(span, field->name, value);
	}
	return span;
}

static bool write_original(kf_store *store, const char *blob, FILE *out, GError **error)
{
	g_autoptr(GBytes) stored = kf_store_get_blob(store, blob, error);
	g_autoptr(json_t) spans = stored ? kf_json_parse(g_bytes_get_data(stored, NULL),
							 g_bytes_get_size(stored), error)
					 : NULL;
	g_autofree char *text = kf_json_dump_pretty(spans);

	if (spans)
		fprintf(out, "%s\n", text);
	return spans;
}

/* aflow has no parent ids, so spans are renumbered in the order of the tree. */
static bool write_rows(kf_store *store, const json_t *run, FILE *out, GError **error)
{
	gint64 number = kf_json_int(run, "number");
	g_autoptr(json_t) outline = kf_spans_outline(store, number, error);
	json_int_t count = 0;

	if (!outline)
		return false;
	fputs("[", out);
	kf_json_each(entry, outline) {
		g_autoptr(json_t) row =
			kf_spans_at_seq(store, number, kf_json_int(entry, "seq"), error);
		if (!row)
			return false;

		g_autoptr(json_t) span = aflow_span(row, count);
		g_autofree char *text = kf_json_dump_pretty(span);
		fprintf(out, "%s\n%s", count++ ? "," : "", text);
	}
	fputs("\n]\n", out);
	return true;
}

bool kf_export_aflow(kf_store *store, const json_t *run, FILE *out, GError **error)
{
	const char *original = kf_json_string(json_object_get(run, "setup"), KF_AFLOW_ORIGINAL);

	return original ? write_original(store, original, out, error)
			: write_rows(store, run, out, error);
}
