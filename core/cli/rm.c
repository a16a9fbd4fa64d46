#include "base/text.h"
#include "cli/cli.h"
#include "cli/view/terminal.h"
#include "trajectory/moment.h"
#include "trajectory/removal.h"
#include "trajectory/runs.h"

static const kf_command command;

/* These two fill DOOMED with numbers by id, and lock those runs, so that nobody resumes one. */
static bool choose_named(kf_store *store, char **names, json_t *doomed, GError **error)
{
	for (; *names; names++) {
		g_autoptr(json_t) run = kf_runs_find(store, *names, error);
		const char *id = kf_json_string(run, "id");

		if (!run)
			return false;
		if (!json_object_get(doomed, id) &&
		    !kf_store_lock_run(store, kf_json_int(run, "number")))
			return kf_fail(error, KF_ERROR_INPUT,
				       "run %s is running; stop it first. Nothing was deleted", id);
		json_object_set(doomed, id, json_object_get(run, "number"));
	}
	return true;
}

static bool choose_old(kf_store *store, const kf_runs_filter *filter, const char *age,
		       json_t *doomed, GError **error)
{
	gint64 limit = G_MAXINT64;

	if (age && !kf_moment_parse(age, false, &limit, error))
		return false;

	g_autoptr(json_t) runs = kf_runs_search(store, filter, error);
	kf_json_each(run, runs) {
		if (MAX(kf_json_int(run, "started"), kf_json_int(run, "finished")) >= limit)
			continue;
		if (kf_store_lock_run(store, kf_json_int(run, "number")))
			json_object_set(doomed, kf_json_string(run, "id"),
					json_object_get(run, "number"));
		else
			kf_warn("keeping run %s, which is running", kf_json_string(run, "id"));
	}
	return runs;
}

static bool choose(kf_store *store, char **names, const kf_runs_filter *filter, const char *age,
		   json_t *doomed, GError **error)
{
	if ((age || (filter->batch && *filter->batch)) && !*names)
		return choose_old(store, filter, age, doomed, error);
	if (*names && !age && !filter->batch && !filter->flow && !filter->status)
		return choose_named(store, names, doomed, error);
	return kf_fail(error, KF_ERROR_INPUT,
		       "either name the runs, or choose them with --batch or --older-than, as in "
		       "'kflow rm --older-than 30d'");
}

static bool remove_all(kf_store *store, const json_t *doomed, GError **error)
{
	kf_json_each_member(number, doomed)
		if (!kf_runs_remove(store, json_integer_value(number), error))
			return false;
	return kf_store_reclaim(store, json_object_size(doomed), error);
}

static void report(const json_t *doomed, gint64 freed, bool is_dry, bool as_json)
{
	g_autoptr(json_t) ids = json_array();
	g_autofree char *size = g_format_size(freed);

	kf_json_each_member(number, doomed)
		json_array_append_new(ids, json_string(kf_json_key(number)));
	if (as_json) {
		g_autoptr(json_t) result = json_pack("{s:O, s:I, s:b}", "removed", ids, "freed",
						     (json_int_t)freed, "dry_run", is_dry);

		kf_cli_print_json(result);
		return;
	}
	kf_json_each(id, ids)
		printf("%s %s\n", is_dry ? "Would delete" : "Deleted", json_string_value(id));
	if (!json_array_size(ids))
		puts("No run to delete.");
	else if (!is_dry)
		printf("Freed %s.\n", size);
}

static kf_exit remove_runs(char ***argv)
{
	g_autofree char *age = NULL, *batch = NULL, *flow = NULL, *status = NULL;
	gboolean is_dry = false, as_json = false;
	const GOptionEntry entries[] = {
		{ "older-than", 0, 0, G_OPTION_ARG_STRING, &age,
		  "All that ended before an age (30d) or a date (2026-03-01)", "WHEN" },
		{ "batch", 0, 0, G_OPTION_ARG_STRING, &batch, "All of this batch", "ID" },
		{ "flow", 0, 0, G_OPTION_ARG_STRING, &flow, "Of those, only this flow's", "NAME" },
		{ "status", 0, 0, G_OPTION_ARG_STRING, &status, "Of those, only with this status",
		  "STATUS" },
		{ "dry-run", 'n', 0, G_OPTION_ARG_NONE, &is_dry, "Only say what would go", NULL },
		{ "json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print JSON", NULL },
		G_OPTION_ENTRY_NULL,
	};
	g_autoptr(GError) error = NULL;
	g_autoptr(GOptionContext) options = kf_cli_options(&command, entries);
	g_autoptr(kf_store) store = NULL;
	g_autoptr(json_t) doomed = json_object();

	if (!kf_cli_parse(options, argv, 0, G_MAXUINT, &error) ||
	    !(store = kf_store_open(&error)) ||
	    !choose(store, *argv,
		    &(kf_runs_filter){ .flow = flow, .batch = batch, .status = status }, age,
		    doomed, &error))
		return kf_cli_fail(error);

	gint64 size = kf_store_size(store);
	if (!is_dry && json_object_size(doomed) && !remove_all(store, doomed, &error))
		return kf_cli_fail(error);
	size -= kf_store_size(store);
	report(doomed, MAX(size, 0), is_dry, as_json);
	return KF_EXIT_OK;
}

static const kf_command command = {
	.name = "rm",
	.operands = "[RUN...]",
	.summary = "Delete runs, by id, batch or age",
	.run = remove_runs,
};
KF_COMMAND(command);
