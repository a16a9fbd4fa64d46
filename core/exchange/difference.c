#include "exchange/difference.h"

static bool is_empty(const json_t *value)
{
	return !value || json_is_null(value) || (json_is_array(value) && !json_array_size(value)) ||
	       (json_is_object(value) && !json_object_size(value));
}

static json_t *difference_in(json_t *pair, const char *field, json_t *old, json_t *new)
{
	return json_pack("{s:O, s:O, s:O, s:O*, s:s, s:O*, s:O*}", "name",
			 json_object_get(pair, "name"), "address", json_object_get(pair, "address"),
			 "old_seq", json_object_get(pair, "old_seq"), "new_seq",
			 json_object_get(pair, "new_seq"), "field", field, "old", old, "new", new);
}

static json_t *compare(json_t *pair)
{
	json_t *old_error = json_object_get(pair, "old_error");
	json_t *new_error = json_object_get(pair, "new_error");

	if (!json_object_get(pair, "new_seq"))
		return difference_in(pair, "span", json_object_get(pair, "name"), NULL);
	/* The two word their errors differently. */
	if (!old_error != !new_error)
		return difference_in(pair, "error", old_error, new_error);

	kf_json_each_member(old, json_object_get(pair, "old_results")) {
		json_t *new =
			json_object_get(json_object_get(pair, "new_results"), kf_json_key(old));
		g_autofree char *field = g_strconcat("results.", kf_json_key(old), NULL);

		if (!json_equal(old, new) && !(is_empty(old) && is_empty(new)))
			return difference_in(pair, field, old, new);
	}
	return NULL;
}

static bool keep_first(json_t *pair, void *data, G_GNUC_UNUSED GError **error)
{
	json_t **difference = data;

	if (!*difference)
		*difference = compare(pair);
	return true;
}

json_t *kf_foreign_difference(kf_store *store, gint64 old, gint64 new, GError **error)
{
	g_autoptr(json_t) key =
		json_pack("{s:I, s:I}", "old", (json_int_t)old, "new", (json_int_t) new);
	g_autoptr(json_t) difference = NULL;

	if (!kf_store_each(
		    store,
		    "SELECT a.name, a.address, a.seq AS old_seq, b.seq AS new_seq, "
		    "a.error AS old_error, b.error AS new_error, "
		    "a.results AS old_results, b.results AS new_results "
		    "FROM spans AS a LEFT JOIN spans AS b ON b.run = :new AND b.address = a.address "
		    "WHERE a.run = :old AND (a.type = 'tool' OR a.parent IS NULL) "
		    "ORDER BY a.parent IS NULL, a.seq",
		    key, keep_first, &difference, error))
		return NULL;
	return g_steal_pointer(&difference) ?: json_null();
}
