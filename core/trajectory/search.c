/* Listing the runs that pass a filter. */
#include <string.h>

#include "trajectory/index.h"
#include "trajectory/moment.h"
#include "trajectory/runs.h"
#include "trajectory/spans.h"
#include "trajectory/terms.h"

#define LONGEST_SEARCH 4096

#define SELECT_RUNS                                                                           \
	"SELECT number, id, flow, status, started, finished, active, tokens, cost, subject, " \
	"error, outputs FROM runs "

/* An output is the wanted value if it is written so, or is a list that has it. */
#define HAS_OUTPUT                                                                         \
	"SELECT 1 FROM json_each(runs.outputs) AS output "                                 \
	"WHERE output.key = json_extract(wanted.value, '$[0]') "                           \
	"AND CASE WHEN output.type IN ('true', 'false', 'null') "                          \
	"  THEN output.type = lower(json_extract(wanted.value, '$[1]')) "                  \
	"  ELSE json_extract(wanted.value, '$[1]') IN (SELECT CAST(output.value AS TEXT) " \
	"    UNION ALL SELECT CAST(atom AS TEXT) "                                         \
	"    FROM json_each(iif(output.type = 'array', output.value, NULL))) END"

#define PASSES                                                                                 \
	"number < :before AND (:flow IS NULL OR flow = :flow) "                                \
	"AND (:since IS NULL OR started >= :since) AND (:until IS NULL OR started <= :until) " \
	"AND (:status IS NULL OR :status = "                                                   \
	"  iif(status = 'running' AND NOT is_locked(number), 'interrupted', status)) "         \
	"AND (:batch IS NULL OR substr(id, 1, length(:batch) + 1) = :batch || '.') "           \
	"AND (:outputs IS NULL OR NOT EXISTS (SELECT 1 FROM json_each(:outputs) AS wanted "    \
	"  WHERE NOT EXISTS (" HAS_OUTPUT "))) "

static bool is_given(const char *text)
{
	return text && *text;
}

static bool add_status(json_t *parameters, const char *given, GError **error)
{
	static const char *const statuses[] = { "running", "finished",    "failed",
						"paused",  "interrupted", NULL };

	if (!is_given(given))
		return true;

	g_autofree char *status = g_ascii_strdown(given, -1);
	if (!g_strv_contains(statuses, status))
		return kf_fail(error, KF_ERROR_INPUT,
			       "'%s' is not a status; a run is running, finished, failed, paused "
			       "or interrupted",
			       given);
	json_object_set_new(parameters, "status", json_string(status));
	return true;
}

static bool add_moment(json_t *parameters, const char *name, const char *given, GError **error)
{
	gint64 moment;

	if (!is_given(given))
		return true;
	if (!kf_moment_parse(given, g_str_equal(name, "until"), &moment, error))
		return false;
	json_object_set_new(parameters, name, json_integer(moment));
	return true;
}

static bool add_outputs(json_t *parameters, const char *const *given, GError **error)
{
	g_autoptr(json_t) pairs = json_array();

	for (; given && *given; given++) {
		const char *equals = strchr(*given, '=');

		if (!**given)
			continue;
		if (!equals || equals == *given)
			return kf_fail(error, KF_ERROR_INPUT,
				       "write the output '%s' as NAME=VALUE, as in Verdict=fixed",
				       *given);
		json_array_append_new(pairs,
				      json_pack("[o, o]", kf_json_text(*given, equals - *given),
						kf_json_text(equals + 1, -1)));
	}
	if (json_array_size(pairs))
		json_object_set(parameters, "outputs", pairs);
	return true;
}

static json_t *parameters_of(const kf_runs_filter *filter, GError **error)
{
	g_autoptr(json_t) parameters =
		json_pack("{s:o*, s:I, s:I}", "flow",
			  is_given(filter->flow) ? kf_json_text(filter->flow, -1) : NULL, "before",
			  (json_int_t)(filter->before > 0 ? filter->before : G_MAXINT64), "limit",
			  (json_int_t)(filter->limit > 0 ? filter->limit : G_MAXINT64));

	if (is_given(filter->batch))
		json_object_set_new(parameters, "batch", kf_json_text(filter->batch, -1));
	if (!add_status(parameters, filter->status, error) ||
	    !add_moment(parameters, "since", filter->since, error) ||
	    !add_moment(parameters, "until", filter->until, error) ||
	    !add_outputs(parameters, filter->outputs, error))
		return NULL;
	return g_steal_pointer(&parameters);
}

struct hunt {
	kf_store *store;
	size_t limit;
	json_t *runs; /* each with "matches", for now the seqs from last to first */
	bool has_enough;
};

static bool take_hit(json_t *hit, void *data, GError **error)
{
	struct hunt *hunt = data;
	json_t *run = json_array_get(hunt->runs, json_array_size(hunt->runs) - 1);

	if (kf_json_int(run, "number") != kf_json_int(hit, "run")) {
		if ((hunt->has_enough = json_array_size(hunt->runs) == hunt->limit))
			return false;
		run = kf_store_row(hunt->store, SELECT_RUNS "WHERE number = :run", hit, error);
		if (!run)
			return false;
		json_object_set_new(run, "matches", json_array());
		json_array_append_new(hunt->runs, run);
	}
	json_array_append(json_object_get(run, "matches"), json_object_get(hit, "seq"));
	return true;
}

static bool describe_matches(kf_store *store, json_t *run, const kf_terms *terms, size_t most,
			     GError **error)
{
	g_autoptr(json_t) seqs = json_incref(json_object_get(run, "matches"));
	size_t count = json_array_size(seqs);
	json_t *matches = json_array();

	json_object_set_new(run, "matches", matches);
	json_object_set_new(run, "match_count", json_integer(count));
	for (size_t i = 1; i <= MIN(count, most); i++) {
		g_autoptr(json_t) span =
			kf_spans_at_seq(store, kf_json_int(run, "number"),
					json_integer_value(json_array_get(seqs, count - i)), error);
		if (!span)
			return false;
		if (json_is_null(span))
			continue;

		json_t *match = json_pack(
			"{s:O, s:O, s:O, s:O}", "seq", json_object_get(span, "seq"), "address",
			json_object_get(span, "address"), "type", json_object_get(span, "type"),
			"name", json_object_get(span, "name"));
		json_object_update_new(match, kf_terms_locate(terms, span));
		json_array_append_new(matches, match);
	}
	return true;
}

/* The index is in the order of the runs, so a common word costs no more than the runs shown. */
static json_t *search_text(kf_store *store, const kf_runs_filter *filter, json_t *parameters,
			   GError **error)
{
	if (strlen(filter->text) > LONGEST_SEARCH) {
		kf_fail(error, KF_ERROR_INPUT, "search for at most %d bytes; one line is enough",
			LONGEST_SEARCH);
		return NULL;
	}

	g_autoptr(kf_terms) terms = kf_terms_parse(filter->text);
	g_autoptr(json_t) runs = json_array();
	struct hunt hunt = { store, kf_json_int(parameters, "limit"), runs, false };

	if (!*kf_terms_query(terms))
		return g_steal_pointer(&runs);
	json_object_set_new(parameters, "query", json_string(kf_terms_query(terms)));
	if (!kf_index_catch_up(store, error))
		return NULL;
	if (!kf_store_each(
		    store,
		    "WITH wanted_runs AS MATERIALIZED (SELECT number FROM runs WHERE " PASSES ") "
		    "SELECT rowid >> 32 AS run, rowid & 0xffffffff AS seq FROM span_index "
		    "WHERE span_index MATCH :query AND rowid >> 32 IN wanted_runs "
		    "AND rowid >= (SELECT coalesce(min(number), 0) << 32 FROM wanted_runs) "
		    "AND rowid <= (SELECT coalesce(max(number), 0) + 1 << 32 FROM wanted_runs) "
		    "ORDER BY rowid DESC",
		    parameters, take_hit, &hunt, error) &&
	    !hunt.has_enough)
		return NULL;
	kf_json_each(run, runs)
		if (!describe_matches(store, run, terms, filter->matches, error))
			return NULL;
	return g_steal_pointer(&runs);
}

json_t *kf_runs_search(kf_store *store, const kf_runs_filter *filter, GError **error)
{
	g_autoptr(json_t) parameters = parameters_of(filter, error);
	if (!parameters)
		return NULL;

	g_autoptr(json_t) found =
		is_given(filter->text)
			? search_text(store, filter, parameters, error)
			: kf_store_rows(store,
					SELECT_RUNS "WHERE " PASSES
						    "ORDER BY number DESC LIMIT :limit",
					parameters, error);
	const json_t *status = json_object_get(parameters, "status");
	g_autoptr(json_t) runs = found ? json_array() : NULL;

	kf_json_each(run, found) {
		if (!kf_runs_correct_status(store, run, error))
			return NULL;
		if (!status || json_equal(status, json_object_get(run, "status")))
			json_array_append(runs, run);
	}
	return g_steal_pointer(&runs);
}
