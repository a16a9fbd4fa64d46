#include "trajectory/runs.h"

#include "trajectory/index.h"

#define AMBIGUOUS_SHOWN 5

static bool check_id(const char *id, GError **error)
{
	if (g_regex_match_simple("^[A-Za-z0-9_][A-Za-z0-9_.+-]{0,127}\\z", id, G_REGEX_RAW, 0) &&
	    !g_str_equal(id, "last"))
		return true;
	return kf_fail(
		error, KF_ERROR_INPUT,
		"'%s' cannot be a run's id; use up to 128 letters, digits and _.+-, and not 'last'",
		id);
}

json_t *kf_runs_add(kf_store *store, const char *id, const char *flow, GError **error)
{
	if (id && !check_id(id, error))
		return NULL;

	g_autoptr(json_t) fields = json_pack("{s:s?, s:s, s:I}", "id", id, "flow", flow, "now",
					     (json_int_t)g_get_real_time());
	g_autoptr(json_t) run = kf_store_row(
		store,
		"INSERT OR IGNORE INTO runs (id, flow, status, started) "
		"VALUES (coalesce(:id, lower(hex(randomblob(6)))), :flow, 'running', :now) "
		"RETURNING number, id, flow, status, started",
		fields, error);

	if (json_is_null(run))
		kf_fail(error, KF_ERROR_INPUT,
			"there is already a run '%s'; choose another --id, or 'kflow resume' it",
			id);
	else if (run && !kf_store_lock_run(store, kf_json_int(run, "number")))
		kf_fail_errno(error, "cannot lock the new run");
	else
		return g_steal_pointer(&run);
	return NULL;
}

bool kf_runs_update(kf_store *store, const json_t *run, GError **error)
{
	return kf_store_execute(store,
				"UPDATE runs SET status = :status, finished = :finished, "
				"subject = :subject, error = :error, outputs = :outputs, "
				"workspace = :workspace, setup = :setup WHERE number = :number",
				run, error) &&
	       kf_runs_update_spending(store, run, error) &&
	       (g_strcmp0(kf_json_string(run, "status"), "running") == 0 ||
		kf_index_keep_up(store, kf_json_int(run, "number"), error));
}

bool kf_runs_update_spending(kf_store *store, const json_t *run, GError **error)
{
	return kf_store_execute(store,
				"UPDATE runs SET active = coalesce(:active, 0), "
				"tokens = coalesce(:tokens, 0), cost = coalesce(:cost, 0) "
				"WHERE number = :number",
				run, error);
}

bool kf_runs_correct_status(kf_store *store, json_t *run, GError **error)
{
	if (g_strcmp0(kf_json_string(run, "status"), "running") != 0 ||
	    kf_store_run_is_locked(store, kf_json_int(run, "number")))
		return true;

	/* It may just as well have ended since the row was read. */
	g_autoptr(json_t) now = kf_store_row(
		store,
		"SELECT iif(status = 'running', 'interrupted', status) AS status, finished, error, "
		"outputs FROM runs WHERE number = :number",
		run, error);
	json_object_update(run, now);
	return now;
}

static bool fail_ambiguous(const char *name, const json_t *runs, GError **error)
{
	g_autoptr(GString) ids = g_string_new(NULL);

	kf_json_each(run, runs)
		g_string_append_printf(ids, "%s%s", ids->len ? ", " : "",
				       kf_json_string(run, "id"));
	return kf_fail(error, KF_ERROR_INPUT, "'%s' could be more than one run: %s%s", name,
		       ids->str, json_array_size(runs) == AMBIGUOUS_SHOWN ? ", ..." : "");
}

json_t *kf_runs_find(kf_store *store, const char *name, GError **error)
{
	bool wants_last = g_str_equal(name, "last");
	g_autoptr(json_t) key =
		json_pack("{s:o, s:i}", "name", kf_json_text(name, -1), "limit", AMBIGUOUS_SHOWN);
	g_autoptr(json_t) runs = kf_store_rows(
		store,
		wants_last
			? "SELECT * FROM runs ORDER BY number DESC LIMIT 1"
			: "SELECT * FROM runs WHERE :name != '' AND id >= :name AND id < :name || '~' "
			  "ORDER BY id LIMIT :limit",
		key, error);
	json_t *first = json_array_get(runs, 0);

	if (!runs)
		return NULL;
	if (!first && wants_last)
		kf_fail(error, KF_ERROR_INPUT, "there are no runs yet; start one with 'kflow run'");
	else if (!first)
		kf_fail(error, KF_ERROR_INPUT, "there is no run '%s'; 'kflow runs' lists them",
			name);
	else if (json_array_size(runs) > 1 && !g_str_equal(kf_json_string(first, "id"), name))
		fail_ambiguous(name, runs, error);
	else if (kf_runs_correct_status(store, first, error))
		return json_incref(first);
	return NULL;
}

json_t *kf_runs_get(kf_store *store, const char *id, GError **error)
{
	g_autoptr(json_t) key = json_pack("{s:s}", "id", id);
	g_autoptr(json_t) run =
		kf_store_row(store, "SELECT * FROM runs WHERE id = :id", key, error);

	return run && kf_runs_correct_status(store, run, error) ? g_steal_pointer(&run) : NULL;
}

bool kf_runs_count(kf_store *store, const char *prefix, size_t *count, GError **error)
{
	g_autoptr(json_t) key = json_pack("{s:s}", "prefix", prefix);
	g_autoptr(json_t) row = kf_store_row(
		store,
		"SELECT count(*) AS runs FROM runs WHERE id >= :prefix AND id < :prefix || '~'",
		key, error);

	*count = kf_json_int(row, "runs");
	return row;
}
