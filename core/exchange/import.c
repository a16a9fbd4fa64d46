#include "exchange/import.h"

#include <string.h>

#include "base/text.h"
#include "exchange/bundle.h"
#include "exchange/foreign.h"
#include "trajectory/aflow.h"
#include "trajectory/removal.h"
#include "trajectory/runs.h"
#include "trajectory/spans.h"

static json_t *refuse(const char *why, GError **error)
{
	kf_fail(error, KF_ERROR_INPUT,
		"%s; give an export of kflow's, aflow's spans, the dashboard's JSON of a job, or "
		"the text of its page",
		why);
	return NULL;
}

static json_t *read_json(json_t *value, GError **error)
{
	if (json_is_array(value))
		return kf_bundle_from_spans(value, error);
	if (g_strcmp0(kf_json_string(value, "format"), KF_BUNDLE_FORMAT) == 0)
		return json_incref(value);
	if (json_object_get(value, "Trajectory"))
		return kf_bundle_from_job(value, error);
	if (json_object_get(value, "Workflow"))
		return refuse("these are only a job's inputs; ask for json=1, not export=1", error);
	return refuse("this JSON is not a trajectory", error);
}

static json_t *read_any(const char *text, size_t size, GError **error)
{
	char first = text[strspn(text, " \t\r\n")];
	g_autoptr(json_t) value = NULL;

	if (first != '[' && first != '{' && !g_utf8_validate_len(text, size, NULL))
		return refuse("this is not UTF-8 text, or is cut off within a character", error);
	/* No line of JSON can start like a row of the page. */
	if (kf_page_is_in(text)) {
		value = kf_page_read(text, error);
		return value ? kf_bundle_from_spans(value, error) : NULL;
	}
	if (first == '<')
		return refuse("this is HTML or XML, so save the page as text", error);
	if (first != '[' && first != '{')
		return refuse(first ? "this is not a trajectory" : "the file is empty", error);

	value = kf_json_parse_foreign(text, size, error);
	if (value)
		return read_json(value, error);
	kf_fail_in(error, "the JSON is cut off or damaged");
	kf_fail_as(error, KF_ERROR_INPUT);
	return NULL;
}

json_t *kf_import_read(const char *text, size_t size, GError **error)
{
	size_t start = kf_text_bom_length(text, size);
	g_autoptr(json_t) bundle = read_any(text + start, size - start, error);

	return bundle && kf_bundle_check(bundle, error) ? g_steal_pointer(&bundle) : NULL;
}

static bool store_content(kf_store *store, json_t *bundle, json_t *number, GError **error)
{
	kf_json_each(span, json_object_get(bundle, "spans")) {
		json_object_set(span, "run", number);
		if (!kf_spans_start(store, span, error) || !kf_spans_end(store, span, error))
			return false;
	}
	kf_json_each_member(encoded, json_object_get(bundle, "blobs")) {
		g_autoptr(GBytes) content = kf_bundle_blob(encoded);

		if (!kf_store_put_blob(store, json_integer_value(number), kf_json_key(encoded),
				       content, error))
			return false;
	}
	kf_json_each(attachment, json_object_get(bundle, "attachments")) {
		json_object_set(attachment, "run", number);
		if (!kf_store_execute(store,
				      "REPLACE INTO attachments VALUES (:run, :seq, :name, :blob)",
				      attachment, error))
			return false;
	}
	return true;
}

/* A run keeps its own id where it can. */
static json_t *add_run(kf_store *store, const json_t *run, const char *id, GError **error)
{
	const char *flow = kf_json_string(run, "flow");
	json_t *added = id ? NULL : kf_runs_add(store, kf_json_string(run, "id"), flow, NULL);

	return added ?: kf_runs_add(store, id, flow, error);
}

/* Commits TRANSACTION. */
static char *store_run(kf_transaction *transaction, json_t *bundle, const char *id, bool trusted,
		       GError **error)
{
	kf_store *store = transaction;
	g_autoptr(json_t) run = kf_fields_pick(kf_run_fields, json_object_get(bundle, "run"));
	g_autoptr(json_t) added = add_run(store, run, id, error);
	json_t *number = json_object_get(added, "number");

	if (!added)
		return NULL;
	json_object_set(run, "number", number);
	if (!json_object_get(run, "setup"))
		json_object_set_new(run, "setup", json_object());
	if (!trusted)
		json_object_set_new(json_object_get(run, "setup"), KF_IMPORTED,
				    json_string(KF_IMPORTED_UNCHECKED));

	bool stored =
		kf_store_execute(store, "UPDATE runs SET started = :started WHERE number = :number",
				 run, error) &&
		store_content(store, bundle, number, error) && kf_runs_update(store, run, error) &&
		kf_transaction_commit(transaction, error);

	kf_store_unlock_run(store, json_integer_value(number));
	return stored ? g_strdup(kf_json_string(added, "id")) : NULL;
}

char *kf_import_store(kf_store *store, json_t *bundle, const char *id, bool trusted, GError **error)
{
	g_autoptr(kf_transaction) transaction = kf_transaction_begin(store, error);

	return transaction ? store_run(transaction, bundle, id, trusted, error) : NULL;
}

static bool make_way(kf_store *store, const json_t *earlier, GError **error)
{
	if (json_is_null(earlier))
		return true;
	if (kf_store_run_is_locked(store, kf_json_int(earlier, "number")))
		return kf_fail(error, KF_ERROR_FAILED, "run %s is running here too; stop it first",
			       kf_json_string(earlier, "id"));
	return kf_runs_remove(store, kf_json_int(earlier, "number"), error);
}

json_t *kf_import_update(kf_store *store, json_t *bundle, GError **error)
{
	const char *id = kf_json_string(json_object_get(bundle, "run"), "id");
	g_autoptr(kf_transaction) transaction = kf_transaction_begin(store, error);
	g_autoptr(json_t) earlier = transaction ? kf_runs_get(store, id, error) : NULL;

	if (!earlier || json_object_get(earlier, "outputs"))
		return g_steal_pointer(&earlier);
	if (!make_way(store, earlier, error))
		return NULL;

	g_autofree char *stored = store_run(transaction, bundle, id, true, error);
	return stored ? kf_runs_get(store, id, error) : NULL;
}
