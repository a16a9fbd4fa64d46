#include "cli/cli.h"
#include "cli/view/comparison.h"
#include "cli/view/terminal.h"
#include "trajectory/compare.h"
#include "trajectory/runs.h"

static const kf_command command;

static json_t *summary_of(const json_t *run)
{
	return json_pack("{s:O, s:O, s:O, s:O, s:O, s:O, s:O*, s:O*}", "id",
			 json_object_get(run, "id"), "flow", json_object_get(run, "flow"), "status",
			 json_object_get(run, "status"), "time", json_object_get(run, "active"),
			 "tokens", json_object_get(run, "tokens"), "cost",
			 json_object_get(run, "cost"), "error", json_object_get(run, "error"),
			 "outputs", json_object_get(run, "outputs"));
}

static void add_delta(json_t *pair)
{
	const json_t *old = json_object_get(pair, "old"), *new = json_object_get(pair, "new");

	json_object_set_new(pair, "delta",
			    json_pack("{s:I, s:I, s:f}", "time",
				      kf_json_int(new, "time") - kf_json_int(old, "time"), "tokens",
				      kf_json_int(new, "tokens") - kf_json_int(old, "tokens"),
				      "cost",
				      kf_json_number(new, "cost") - kf_json_number(old, "cost")));
}

static json_t *compare(kf_store *store, char **names, GError **error)
{
	g_autoptr(json_t) old = kf_runs_find(store, names[0], error);
	g_autoptr(json_t) new = old ? kf_runs_find(store, names[1], error) : NULL;
	g_autoptr(json_t) steps = json_array();
	json_t *first = new ? kf_compare_runs(store, kf_json_int(old, "number"),
					      kf_json_int(new, "number"), steps, error)
			    : NULL;
	if (!first)
		return NULL;

	json_t *comparison = json_pack("{s:b, s:o, s:o, s:o, s:O}", "same", json_is_null(first),
				       "old", summary_of(old), "new", summary_of(new),
				       "first_difference", first, "steps", steps);
	add_delta(comparison);
	kf_json_each(step, steps)
		add_delta(step);
	return comparison;
}

static kf_exit diff(char ***argv)
{
	gboolean in_full = false, as_json = false;
	const GOptionEntry entries[] = {
		{ "all", 'a', 0, G_OPTION_ARG_NONE, &in_full,
		  "Show every span, and differences however long", NULL },
		{ "json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print JSON", NULL },
		G_OPTION_ENTRY_NULL,
	};
	g_autoptr(GError) error = NULL;
	g_autoptr(GOptionContext) options = kf_cli_options(&command, entries);
	g_autoptr(kf_store) store = NULL;
	g_autoptr(json_t) comparison = NULL;

	if (!kf_cli_parse(options, argv, 2, 2, &error) || !(store = kf_store_open(&error)) ||
	    !(comparison = compare(store, *argv, &error)))
		return kf_cli_fail(error);

	if (as_json)
		kf_cli_print_json(comparison);
	else
		kf_view_comparison(comparison, in_full);
	return KF_EXIT_OK;
}

static const kf_command command = {
	.name = "diff",
	.operands = "RUN RUN",
	.summary = "Show where two runs part, and the change in time, tokens and cost",
	.run = diff,
};
KF_COMMAND(command);
