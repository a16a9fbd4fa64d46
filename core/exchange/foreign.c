/* From aflow's spans, and the dashboard's, to rows. */
#include "exchange/foreign.h"

#include <string.h>

#include "exchange/bundle.h"
#include "trajectory/aflow.h"

static bool read_time(const json_t *span, const char *field, json_t *row, const char *column,
		      GError **error)
{
	const char *text = kf_json_string(span, field);
	g_autoptr(GDateTime) time = text ? g_date_time_new_from_iso8601(text, NULL) : NULL;

	if (text && !time)
		return kf_fail(error, KF_ERROR_INPUT, "its '%s' is not an RFC 3339 time: %.40s",
			       field, text);
	if (time)
		json_object_set_new(row, column,
				    json_integer(g_date_time_to_unix(time) * G_USEC_PER_SEC +
						 g_date_time_get_microsecond(time)));
	return true;
}

/* The dashboard gives an object as its text. */
static bool unfold(json_t *row, const char *column, GError **error)
{
	const char *text = kf_json_string(row, column);
	json_t *value = text ? kf_json_parse_foreign(text, strlen(text), error) : NULL;

	if (text && !value)
		return kf_fail_in(error, "its %s", column);
	if (json_is_null(value))
		json_object_del(row, column);
	else if (value)
		json_object_set_new(row, column, value);
	return true;
}

static bool is_zero(const json_t *value)
{
	return !value || json_is_null(value) ||
	       (json_is_string(value) && !json_string_length(value)) ||
	       (json_is_integer(value) && !json_integer_value(value));
}

static bool read_end(const json_t *span, json_t *row, GError **error)
{
	json_int_t nanoseconds = kf_json_int(span, "Duration");
	bool has_outcome = json_object_get(row, "results") || json_object_get(row, "error");

	/* Go's zero time stands for none. */
	if (g_strcmp0(kf_json_string(span, "Finished"), "0001-01-01T00:00:00Z") != 0 &&
	    !read_time(span, "Finished", row, "finished", error))
		return false;
	if (nanoseconds > 0 || (json_object_get(span, "Duration") && has_outcome))
		json_object_set_new(row, "finished",
				    json_integer(kf_json_int(row, "started") + nanoseconds / 1000));
	if (json_object_get(row, "error"))
		json_object_set_new(row, "error_code",
				    json_string(kf_error_code_name(KF_ERROR_FAILED)));
	return true;
}

static json_t *row_of(const json_t *span, GError **error)
{
	static const kf_field fields[] = {
		{ "Seq", KF_FIELD_COUNT, true },
		{ "Nesting", KF_FIELD_COUNT, true },
		{ "Type", KF_FIELD_TEXT, true },
		{ "Name", KF_FIELD_TEXT, true },
		{ "Started", KF_FIELD_TEXT, true },
		{ "Finished", KF_FIELD_TEXT, false },
		{ "InputTokens", KF_FIELD_COUNT, false },
		{ "OutputTokens", KF_FIELD_COUNT, false },
		{ "OutputThoughtsTokens", KF_FIELD_COUNT, false },
		{ 0 },
	};

	if (!kf_fields_check(fields, span, error))
		return NULL;

	g_autoptr(json_t) row =
		json_pack("{s:O, s:O, s:O, s:O}", "seq", json_object_get(span, "Seq"), "nesting",
			  json_object_get(span, "Nesting"), "type", json_object_get(span, "Type"),
			  "name", json_object_get(span, "Name"));

	for (const kf_aflow_field *field = kf_aflow_fields; field->name; field++)
		if (!is_zero(json_object_get(span, field->name)))
			json_object_set(row, field->column, json_object_get(span, field->name));
	if (!unfold(row, "args", error) || !unfold(row, "results", error) ||
	    !read_time(span, "Started", row, "started", error) || !read_end(span, row, error))
		return NULL;
	return g_steal_pointer(&row);
}

/* A span may come twice, as it starts and as it ends. */
static bool merge(GTree *rows, json_t *row, GError **error)
{
	static const char *const constant[] = { "nesting", "type", "name", "started" };
	void *seq = GSIZE_TO_POINTER(kf_json_int(row, "seq"));
	json_t *earlier = g_tree_lookup(rows, seq);

	if (!earlier) {
		g_tree_insert(rows, seq, json_incref(row));
		return true;
	}
	for (size_t i = 0; i < G_N_ELEMENTS(constant); i++)
		if (!json_equal(json_object_get(earlier, constant[i]),
				json_object_get(row, constant[i])))
			return kf_fail(error, KF_ERROR_INPUT,
				       "another span has its Seq; import one run at a time");
	if (json_object_get(earlier, "finished") && !json_object_get(row, "finished"))
		json_object_update_missing(earlier, row);
	else
		json_object_update(earlier, row);
	return true;
}

static int compare_seqs(const void *a, const void *b, G_GNUC_UNUSED void *data)
{
	return (GPOINTER_TO_SIZE(a) > GPOINTER_TO_SIZE(b)) -
	       (GPOINTER_TO_SIZE(a) < GPOINTER_TO_SIZE(b));
}

static void drop_row(void *row)
{
	json_decref(row);
}

static bool read_rows(const json_t *spans, json_t *rows, GError **error)
{
	g_autoptr(GTree) by_seq = g_tree_new_full(compare_seqs, NULL, NULL, drop_row);

	if (!json_array_size(spans))
		return kf_fail(error, KF_ERROR_INPUT, "the trajectory has no spans");
	for (size_t i = 0; i < json_array_size(spans); i++) {
		g_autoptr(json_t) row = row_of(json_array_get(spans, i), error);

		if (!row || !merge(by_seq, row, error))
			return kf_fail_in(error, "entry %zu is not a span of aflow's", i + 1);
	}
	for (GTreeNode *node = g_tree_node_first(by_seq); node; node = g_tree_node_next(node))
		json_array_append(rows, g_tree_node_value(node));
	return kf_place_rows(rows, error);
}

static json_t *run_of(const json_t *rows)
{
	const json_t *root = json_array_get(rows, 0);
	json_t *error = json_object_get(root, "error");
	json_t *finished = json_object_get(root, "finished");
	const char *status = error ? "failed" : finished ? "finished" : "interrupted";
	json_int_t tokens = 0, last = kf_json_int(root, "started");

	kf_json_each(row, rows) {
		if (g_str_equal(kf_json_string(row, "type"), "llm"))
			tokens += kf_json_int(row, "input_tokens") +
				  kf_json_int(row, "output_tokens") +
				  kf_json_int(row, "thinking_tokens");
		if (json_object_get(row, "finished"))
			last = MAX(last, kf_json_int(row, "finished"));
	}
	return json_pack("{s:O, s:s, s:O, s:O*, s:I, s:I, s:O*, s:O*, s:{}}", "flow",
			 json_object_get(root, "name"), "status", status, "started",
			 json_object_get(root, "started"), "finished", finished, "active",
			 last - kf_json_int(root, "started"), "tokens", tokens, "error", error,
			 "outputs", error ? NULL : json_object_get(root, "results"), "setup");
}

json_t *kf_bundle_from_spans(const json_t *spans, GError **error)
{
	g_autoptr(json_t) bundle = kf_bundle_new();
	json_t *rows = json_object_get(bundle, "spans");

	if (!read_rows(spans, rows, error))
		return NULL;

	json_t *run = run_of(rows);
	json_object_set_new(bundle, "run", run);

	/* Rows cannot hold nanoseconds, time zones, or a span's start apart from its end. */
	if (!json_object_get(json_array_get(spans, 0), "Duration")) {
		g_autofree char *original = kf_json_dump(spans);

		json_object_set_new(json_object_get(run, "setup"), KF_AFLOW_ORIGINAL,
				    kf_bundle_add_blob(bundle, original));
	}
	return g_steal_pointer(&bundle);
}

json_t *kf_bundle_from_job(const json_t *job, GError **error)
{
	json_t *bundle = kf_bundle_from_spans(json_object_get(job, "Trajectory"), error);
	json_t *run = json_object_get(bundle, "run");
	json_t *subject = json_object_get(json_object_get(job, "Job"), "Description");
	g_autoptr(json_t) inputs = json_object();

	kf_json_each(arg, json_object_get(job, "Args"))
		json_object_set(inputs, kf_json_string(arg, "Key"), json_object_get(arg, "Value"));
	if (json_object_size(inputs))
		json_object_set(json_object_get(run, "setup"), "inputs", inputs);
	if (json_string_length(subject))
		json_object_set(run, "subject", subject);
	return bundle;
}
