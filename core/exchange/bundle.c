#include "exchange/bundle.h"

#include <string.h>

#include "workspace/objects.h"

/* Small enough that sums and differences of them cannot overflow. */
#define LARGEST_COUNT 1000000000000LL
#define LARGEST_TIME 253402300800000000LL /* the year 10000 */

const kf_field kf_run_fields[] = {
	{ "id", KF_FIELD_TEXT, false },        { "flow", KF_FIELD_TEXT, true },
	{ "status", KF_FIELD_TEXT, true },     { "started", KF_FIELD_TIME, true },
	{ "finished", KF_FIELD_TIME, false },  { "active", KF_FIELD_TIME, false },
	{ "tokens", KF_FIELD_COUNT, false },   { "cost", KF_FIELD_MONEY, false },
	{ "subject", KF_FIELD_TEXT, false },   { "error", KF_FIELD_TEXT, false },
	{ "outputs", KF_FIELD_OBJECT, false }, { "workspace", KF_FIELD_OBJECT, false },
	{ "setup", KF_FIELD_OBJECT, false },   { 0 },
};

const kf_field kf_span_fields[] = {
	{ "seq", KF_FIELD_COUNT, true },
	{ "parent", KF_FIELD_COUNT, false },
	{ "nesting", KF_FIELD_COUNT, true },
	{ "address", KF_FIELD_TEXT, true },
	{ "type", KF_FIELD_TEXT, true },
	{ "name", KF_FIELD_TEXT, true },
	{ "model", KF_FIELD_TEXT, false },
	{ "started", KF_FIELD_TIME, true },
	{ "finished", KF_FIELD_TIME, false },
	{ "ended_before", KF_FIELD_COUNT, false },
	{ "settled", KF_FIELD_COUNT, false },
	{ "ends_turn", KF_FIELD_COUNT, false },
	{ "input_tokens", KF_FIELD_COUNT, false },
	{ "cached_tokens", KF_FIELD_COUNT, false },
	{ "output_tokens", KF_FIELD_COUNT, false },
	{ "thinking_tokens", KF_FIELD_COUNT, false },
	{ "cost", KF_FIELD_MONEY, false },
	{ "sandbox", KF_FIELD_TEXT, false },
	{ "edits", KF_FIELD_TEXT, false },
	{ "error_code", KF_FIELD_TEXT, false },
	{ "error", KF_FIELD_TEXT, false },
	{ "args", KF_FIELD_OBJECT, false },
	{ "results", KF_FIELD_OBJECT, false },
	{ "instruction", KF_FIELD_TEXT, false },
	{ "prompt", KF_FIELD_TEXT, false },
	{ "reply", KF_FIELD_TEXT, false },
	{ "thoughts", KF_FIELD_TEXT, false },
	{ "turn", KF_FIELD_OBJECT, false },
	{ 0 },
};

static bool lies_within(const json_t *value, json_int_t least, json_int_t most)
{
	return json_is_integer(value) && json_integer_value(value) >= least &&
	       json_integer_value(value) <= most;
}

/* What VALUE should be, or NULL if it is that. */
static const char *unmet(kf_field_kind kind, const json_t *value)
{
	switch (kind) {
	case KF_FIELD_TEXT:
		return json_is_string(value) ? NULL : "text";
	case KF_FIELD_COUNT:
		return lies_within(value, 0, LARGEST_COUNT) ? NULL : "a count";
	case KF_FIELD_TIME:
		return lies_within(value, -LARGEST_TIME, LARGEST_TIME) ? NULL : "a time";
	case KF_FIELD_MONEY:
		return json_is_number(value) ? NULL : "a number";
	default:
		return json_is_object(value) ? NULL : "an object";
	}
}

bool kf_fields_check(const kf_field *fields, const json_t *object, GError **error)
{
	for (; fields->name; fields++) {
		const json_t *value = json_object_get(object, fields->name);
		bool absent = !value || json_is_null(value);
		const char *wanted = absent ? NULL : unmet(fields->kind, value);

		if (absent && fields->required)
			return kf_fail(error, KF_ERROR_INPUT, "it has no '%s'", fields->name);
		if (wanted)
			return kf_fail(error, KF_ERROR_INPUT, "its '%s' is not %s", fields->name,
				       wanted);
	}
	return true;
}

json_t *kf_fields_pick(const kf_field *fields, const json_t *object)
{
	json_t *picked = json_object();

	for (; fields->name; fields++)
		if (!json_is_null(json_object_get(object, fields->name)))
			json_object_set(picked, fields->name,
					json_object_get(object, fields->name));
	return picked;
}

json_t *kf_bundle_new(void)
{
	return json_pack("{s:s, s:i, s:[], s:[], s:{}}", "format", KF_BUNDLE_FORMAT, "version",
			 KF_BUNDLE_VERSION, "spans", "attachments", "blobs");
}

GBytes *kf_bundle_blob(const json_t *encoded)
{
	size_t size;
	void *data = g_base64_decode(json_string_value(encoded) ?: "", &size);

	return g_bytes_new_take(data, size);
}

json_t *kf_bundle_add_blob(json_t *bundle, const char *text)
{
	g_autofree char *id = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
	g_autofree char *encoded = g_base64_encode((const guchar *)text, strlen(text));

	json_object_set_new(json_object_get(bundle, "blobs"), id, json_string(encoded));
	return json_string(id);
}

/* All runs share the blobs, so a forged one would become part of the user's own runs. */
static bool has_its_hash(const char *id, const json_t *encoded)
{
	g_autoptr(GBytes) content = kf_bundle_blob(encoded);
	char git_id[KF_ID_SIZE];

	if (kf_objects_is_id(id)) {
		kf_objects_hash(g_bytes_get_data(content, NULL), g_bytes_get_size(content), git_id);
		return g_str_equal(id, git_id);
	}

	g_autofree char *sha256 = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, content);
	return g_str_equal(id, sha256);
}

/* A resumed or replayed agent takes a turn as if its own provider had read it. */
static bool check_turn(const json_t *turn, GError **error)
{
	static const kf_field of_turn[] = {
		{ "provider", KF_FIELD_TEXT, true }, { "model", KF_FIELD_TEXT, true },
		{ "text", KF_FIELD_TEXT, true },     { "thoughts", KF_FIELD_TEXT, true },
		{ "usage", KF_FIELD_OBJECT, true },  { 0 },
	};
	static const kf_field of_usage[] = {
		{ "input", KF_FIELD_COUNT, false },
		{ "cached", KF_FIELD_COUNT, false },
		{ "output", KF_FIELD_COUNT, false },
		{ "thinking", KF_FIELD_COUNT, false },
		{ 0 },
	};
	static const kf_field of_call[] = {
		{ "id", KF_FIELD_TEXT, true },
		{ "name", KF_FIELD_TEXT, true },
		{ "args", KF_FIELD_OBJECT, true },
		{ 0 },
	};

	if (!json_is_object(turn))
		return true;
	if (!kf_fields_check(of_turn, turn, error) ||
	    !kf_fields_check(of_usage, json_object_get(turn, "usage"), error))
		return kf_fail_in(error, "its turn");
	kf_json_each(call, json_object_get(turn, "calls"))
		if (!kf_fields_check(of_call, call, error))
			return kf_fail_in(error, "a call in its turn");
	return true;
}

static void *seq_key(const json_t *row, const char *column)
{
	return GSIZE_TO_POINTER(kf_json_int(row, column));
}

static bool has_a_place(const json_t *span, GHashTable *earlier)
{
	const json_t *parent = g_hash_table_lookup(earlier, seq_key(span, "parent"));
	json_int_t nesting = kf_json_int(span, "nesting");

	if (!json_is_integer(json_object_get(span, "parent")))
		return !g_hash_table_size(earlier) && !nesting && !kf_json_int(span, "seq") &&
		       g_str_equal(kf_json_string(span, "address"), "/");
	return parent && nesting == kf_json_int(parent, "nesting") + 1 &&
	       nesting <= KF_DEEPEST_NESTING;
}

static bool check_spans(const json_t *spans, GHashTable *by_seq, GError **error)
{
	g_autoptr(GHashTable) addresses = g_hash_table_new(g_str_hash, g_str_equal);

	kf_json_each(span, spans) {
		long long seq = kf_json_int(span, "seq");

		if (!kf_fields_check(kf_span_fields, span, error) ||
		    !check_turn(json_object_get(span, "turn"), error))
			return kf_fail_in(error, "span %lld", seq);
		if (!has_a_place(span, by_seq))
			return kf_fail(error, KF_ERROR_INPUT,
				       "span %lld has no place in the tree of the spans before it",
				       seq);
		if (!g_hash_table_insert(by_seq, seq_key(span, "seq"), span) ||
		    !g_hash_table_add(addresses, (char *)kf_json_string(span, "address")))
			return kf_fail(error, KF_ERROR_INPUT,
				       "span %lld has the number or address of another", seq);
	}
	return true;
}

static bool check_content(const json_t *bundle, GHashTable *by_seq, GError **error)
{
	const json_t *blobs = json_object_get(bundle, "blobs");

	kf_json_each_member(encoded, blobs)
		if (!has_its_hash(kf_json_key(encoded), encoded))
			return kf_fail(
				error, KF_ERROR_INPUT,
				"the blob %.64s does not match its hash, so the file has been changed",
				kf_json_key(encoded));
	kf_json_each(attachment, json_object_get(bundle, "attachments"))
		if (!kf_json_string(attachment, "name") ||
		    !json_is_integer(json_object_get(attachment, "seq")) ||
		    !g_hash_table_contains(by_seq, seq_key(attachment, "seq")) ||
		    !json_object_get(blobs, kf_json_string(attachment, "blob")))
			return kf_fail(error, KF_ERROR_INPUT,
				       "an attachment lacks its name, its span or its content");
	return true;
}

bool kf_bundle_check(const json_t *bundle, GError **error)
{
	static const char *const statuses[] = { "running", "finished",    "failed",
						"paused",  "interrupted", NULL };
	const json_t *run = json_object_get(bundle, "run");
	g_autoptr(GHashTable) by_seq = g_hash_table_new(NULL, NULL);

	if (kf_json_int(bundle, "version") != KF_BUNDLE_VERSION)
		return kf_fail(
			error, KF_ERROR_INPUT,
			"this kflow reads version %d of its export, and that is another; upgrade kflow",
			KF_BUNDLE_VERSION);
	if (!json_is_array(json_object_get(bundle, "spans")) ||
	    !json_is_array(json_object_get(bundle, "attachments")) ||
	    !json_is_object(json_object_get(bundle, "blobs")))
		return kf_fail(error, KF_ERROR_INPUT,
			       "the export lacks its spans, attachments or blobs");
	if (!kf_fields_check(kf_run_fields, run, error))
		return kf_fail_in(error, "the run");
	if (!g_strv_contains(statuses, kf_json_string(run, "status")))
		return kf_fail(error, KF_ERROR_INPUT, "the run has an unknown status");
	return check_spans(json_object_get(bundle, "spans"), by_seq, error) &&
	       check_content(bundle, by_seq, error);
}
