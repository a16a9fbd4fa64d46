#include "trajectory/compare.h"

#include "trajectory/spans.h"

/* What a span was given comes before what its children did, and what it gave comes after. */
static const char *const given_columns[] = {
	"type", "name", "args", "instruction", "prompt", NULL
};
static const char *const outcome_columns[] = { "error", "results", "reply", "edits", NULL };

struct side {
	gint64 run;
	json_t *children; /* for each address, those of its children */
};

struct comparison {
	kf_store *store;
	struct side old, new;
	json_t *difference;
};

static json_t *index_children(const json_t *outline)
{
	g_autoptr(GHashTable) lists = g_hash_table_new(NULL, NULL);
	json_t *children = json_object();

	kf_json_each(span, outline) {
		json_t *own = json_array();
		json_t *siblings =
			g_hash_table_lookup(lists, GSIZE_TO_POINTER(kf_json_int(span, "parent")));

		json_object_set_new(children, kf_json_string(span, "address"), own);
		json_array_append(siblings, json_object_get(span, "address"));
		g_hash_table_insert(lists, GSIZE_TO_POINTER(kf_json_int(span, "seq")), own);
	}
	return children;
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

static void note(struct comparison *comparison, const json_t *old_span, const json_t *new_span,
		 const char *field, json_t *old, json_t *new)
{
	comparison->difference = json_pack(
		"{s:O*, s:O, s:s, s:O*, s:O*, s:O*, s:O*}", "name",
		json_object_get(new_span, "name"), "address",
		json_object_get(old_span, "address") ?: json_object_get(new_span, "address"),
		"field", field, "old", old, "new", new, "old_seq", json_object_get(old_span, "seq"),
		"new_seq", json_object_get(new_span, "seq"));
}

static void compare_columns(struct comparison *comparison, const json_t *old_span,
			    const json_t *new_span, const char *const *columns)
{
	for (; *columns && !comparison->difference; columns++) {
		g_autoptr(GString) field = g_string_new(*columns);
		json_t *old = json_object_get(old_span, *columns);
		json_t *new = json_object_get(new_span, *columns);

		if (narrow(field, &old, &new))
			note(comparison, old_span, new_span, field->str, old, new);
	}
}

static bool timed_out(const json_t *span)
{
	return g_strcmp0(kf_json_string(span, "error_code"), "timeout") == 0;
}

static bool compare_at(struct comparison *comparison, const char *address, GError **error);

static bool compare_children(struct comparison *comparison, const char *address, GError **error)
{
	kf_json_each(child, json_object_get(comparison->new.children, address))
		if (!compare_at(comparison, json_string_value(child), error))
			return false;
	kf_json_each(child, json_object_get(comparison->old.children, address))
		if (!json_object_get(comparison->new.children, json_string_value(child)) &&
		    !compare_at(comparison, json_string_value(child), error))
			return false;
	return true;
}

static bool compare_at(struct comparison *comparison, const char *address, GError **error)
{
	if (comparison->difference)
		return true;

	g_autoptr(json_t) old =
		kf_spans_at_address(comparison->store, comparison->old.run, address, error);
	g_autoptr(json_t) new =
		old ? kf_spans_at_address(comparison->store, comparison->new.run, address, error)
		    : NULL;

	if (!new)
		return false;
	if (json_is_null(old) != json_is_null(new)) {
		note(comparison, old, new, "span", json_object_get(old, "name"),
		     json_object_get(new, "name"));
		return true;
	}
	compare_columns(comparison, old, new, given_columns);
	/* How far a span got before its time ran out is chance. */
	if (!(timed_out(old) && timed_out(new)) && !compare_children(comparison, address, error))
		return false;
	compare_columns(comparison, old, new, outcome_columns);
	return true;
}

json_t *kf_first_difference(kf_store *store, gint64 old, gint64 new, GError **error)
{
	g_autoptr(json_t) old_outline = kf_spans_outline(store, old, error);
	g_autoptr(json_t) new_outline = old_outline ? kf_spans_outline(store, new, error) : NULL;
	g_autoptr(json_t) old_children = index_children(old_outline);
	g_autoptr(json_t) new_children = index_children(new_outline);
	struct comparison comparison = {
		.store = store,
		.old = { .run = old, .children = old_children },
		.new = { .run = new, .children = new_children },
	};

	if (!new_outline || !compare_at(&comparison, "/", error))
		return NULL;
	return comparison.difference ?: json_null();
}
