#include "trajectory/compare.h"

#include "trajectory/outline.h"
#include "trajectory/spans.h"

/* What a span was given comes before what its children did, and what it gave comes after. */
static const char *const given_columns[] = {
	"type", "name", "args", "instruction", "prompt", NULL
};
static const char *const outcome_columns[] = { "error", "results", "reply", "edits", NULL };

struct side {
	gint64 run;
	json_t *places; /* for each address, and "" above them: {"span", "children": addresses} */
};

struct comparison {
	kf_store *store;
	struct side old, new;
	json_t *first;
	json_t *steps; /* NULL to stop at the first difference */
	size_t difference_count;
};

static json_t *index_places(kf_store *store, gint64 run, GError **error)
{
	g_autoptr(json_t) outline = kf_spans_outline(store, run, error);
	if (!outline)
		return NULL;

	g_autoptr(GHashTable) lists = g_hash_table_new(NULL, NULL);
	json_t *top = json_array(), *places = json_pack("{s:{s:o}}", "", "children", top);

	kf_outline_add_totals(outline);
	kf_json_each(span, outline) {
		json_t *own = json_array();
		json_t *siblings =
			g_hash_table_lookup(lists, GSIZE_TO_POINTER(kf_json_int(span, "parent")));

		json_object_set_new(places, kf_json_string(span, "address"),
				    json_pack("{s:O, s:o}", "span", span, "children", own));
		json_array_append(json_object_get(span, "parent") ? siblings : top,
				  json_object_get(span, "address"));
		g_hash_table_insert(lists, GSIZE_TO_POINTER(kf_json_int(span, "seq")), own);
	}
	return places;
}

static json_t *look_up(const struct side *side, const char *address, const char *what)
{
	return json_object_get(json_object_get(side->places, address), what);
}

/* Narrows a difference down to the first member that differs. Returns false if there is none. */
static bool narrow(GString *field, json_t **old, json_t **new)
{
	if (*old == *new || json_equal(*old, *new))
		return false;
	if (!json_is_object(*old) || !json_is_object(*new))
		return true;

	g_autoptr(json_t) both = json_copy(*old);
	json_object_update_missing(both, *new);
	kf_json_each_member(member, both) {
		const char *key = kf_json_key(member);

		if (!json_equal(json_object_get(*old, key), json_object_get(*new, key))) {
			g_string_append_printf(field, ".%s", key);
			*old = json_object_get(*old, key);
			*new = json_object_get(*new, key);
			break;
		}
	}
	return narrow(field, old, new);
}

static void note(struct comparison *comparison, json_t *step, const json_t *old_span,
		 const json_t *new_span, const char *field, json_t *old, json_t *new)
{
	comparison->difference_count++;
	json_object_set_new(step, "field", json_string(field));
	if (!comparison->first)
		comparison->first =
			json_pack("{s:O, s:O, s:s, s:O*, s:O*, s:O*, s:O*}", "name",
				  json_object_get(step, "name"), "address",
				  json_object_get(step, "address"), "field", field, "old", old,
				  "new", new, "old_seq", json_object_get(old_span, "seq"),
				  "new_seq", json_object_get(new_span, "seq"));
}

static void compare_columns(struct comparison *comparison, json_t *step, const json_t *old_span,
			    const json_t *new_span, const char *const *columns)
{
	for (; *columns && !json_object_get(step, "field"); columns++) {
		g_autoptr(GString) field = g_string_new(*columns);
		json_t *old = json_object_get(old_span, *columns);
		json_t *new = json_object_get(new_span, *columns);

		if (narrow(field, &old, &new))
			note(comparison, step, old_span, new_span, field->str, old, new);
	}
}

static bool timed_out(const json_t *span)
{
	return g_strcmp0(kf_json_string(span, "error_code"), "timeout") == 0;
}

/* How far the children got is chance, or a replay has taken over the failure without them. */
static bool ends_alike_by_chance(const struct comparison *comparison, const json_t *old,
				 const json_t *new)
{
	const json_t *children =
		look_up(&comparison->new, kf_json_string(new, "address"), "children");

	return (timed_out(old) && timed_out(new)) ||
	       (kf_json_int(new, "settled") && json_array_size(children) == 0 &&
		json_equal(json_object_get(old, "error"), json_object_get(new, "error")));
}

static bool compare_at(struct comparison *comparison, const char *address, GError **error);

/* Goes on in the old run's CHILDREN over those that the new run lacks. */
static bool compare_removed(struct comparison *comparison, const json_t *children, size_t *next,
			    GError **error)
{
	for (const char *address; (address = json_string_value(json_array_get(children, *next))) &&
				  !look_up(&comparison->new, address, "span");
	     ++*next)
		if (!compare_at(comparison, address, error))
			return false;
	return true;
}

static bool compare_children(struct comparison *comparison, const char *address, GError **error)
{
	const json_t *old_children = look_up(&comparison->old, address, "children");
	size_t next = 0;

	kf_json_each(child, look_up(&comparison->new, address, "children")) {
		if (look_up(&comparison->old, json_string_value(child), "span")) {
			if (!compare_removed(comparison, old_children, &next, error))
				return false;
			next++;
		}
		if (!compare_at(comparison, json_string_value(child), error))
			return false;
	}
	for (; next < json_array_size(old_children); next++)
		if (!compare_removed(comparison, old_children, &next, error))
			return false;
	return true;
}

static bool compare_pair(struct comparison *comparison, json_t *step, GError **error)
{
	const char *address = kf_json_string(step, "address");
	g_autoptr(json_t) old =
		kf_spans_at_address(comparison->store, comparison->old.run, address, error);
	g_autoptr(json_t) new =
		old ? kf_spans_at_address(comparison->store, comparison->new.run, address, error)
		    : NULL;
	size_t count_before = comparison->difference_count;

	if (!new)
		return false;
	compare_columns(comparison, step, old, new, given_columns);
	if (!ends_alike_by_chance(comparison, old, new) &&
	    !compare_children(comparison, address, error))
		return false;
	compare_columns(comparison, step, old, new, outcome_columns);
	json_object_set_new(
		step, "change",
		json_string(comparison->difference_count > count_before ? "changed" : "same"));
	return true;
}

static json_t *figures_of(const json_t *span)
{
	if (!span)
		return NULL;
	return json_pack("{s:O, s:O*, s:I, s:I, s:f}", "seq", json_object_get(span, "seq"), "model",
			 json_object_get(span, "model"), "time",
			 MAX(kf_json_int(span, "finished") - kf_json_int(span, "started"), 0),
			 "tokens", kf_json_int(span, "total_tokens"), "cost",
			 kf_json_number(span, "total_cost"));
}

static bool compare_at(struct comparison *comparison, const char *address, GError **error)
{
	if (comparison->first && !comparison->steps)
		return true;

	const json_t *old = look_up(&comparison->old, address, "span");
	const json_t *new = look_up(&comparison->new, address, "span"), *either = new ?: old;
	g_autoptr(json_t) step = json_pack(
		"{s:s, s:O, s:O, s:O, s:o*, s:o*}", "address", address, "nesting",
		json_object_get(either, "nesting"), "type", json_object_get(either, "type"), "name",
		json_object_get(either, "name"), "old", figures_of(old), "new", figures_of(new));

	json_array_append(comparison->steps, step);
	if (old && new)
		return compare_pair(comparison, step, error);
	note(comparison, step, old, new, "span", json_object_get(old, "name"),
	     json_object_get(new, "name"));
	json_object_set_new(step, "change", json_string(old ? "removed" : "added"));
	return compare_children(comparison, address, error);
}

json_t *kf_compare_runs(kf_store *store, gint64 old, gint64 new, json_t *steps, GError **error)
{
	g_autoptr(json_t) old_places = index_places(store, old, error);
	g_autoptr(json_t) new_places = old_places ? index_places(store, new, error) : NULL;
	struct comparison comparison = {
		.store = store,
		.old = { .run = old, .places = old_places },
		.new = { .run = new, .places = new_places },
		.steps = steps,
	};

	if (new_places && compare_children(&comparison, "", error))
		return comparison.first ?: json_null();
	json_decref(comparison.first);
	return NULL;
}

json_t *kf_first_difference(kf_store *store, gint64 old, gint64 new, GError **error)
{
	return kf_compare_runs(store, old, new, NULL, error);
}
