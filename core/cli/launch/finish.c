/* Seeing a run through, and telling how it went. */
#include <string.h>

#include "base/duration.h"
#include "base/schema.h"
#include "base/text.h"
#include "cli/launch/launch.h"
#include "cli/launch/progress.h"
#include "cli/view/view.h"

static bool check_output_name(const kf_flow *flow, const char *name, GError **error)
{
	g_autofree char *hint = kf_suggest_key(name, json_object_get(flow->outputs, "properties"));

	return kf_schema_field(flow->outputs, name) ||
	       kf_fail(error, KF_ERROR_INPUT, "%s has no output '%s'%s", flow->name, name, hint);
}

bool kf_launch_check_outputs(const kf_launch *launch, const kf_flow *flow, GError **error)
{
	for (char **each = launch->expectations; each && *each; each++) {
		g_auto(GStrv) parts = g_strsplit(*each, "=", 2);

		if (g_strv_length(parts) != 2)
			return kf_fail(error, KF_ERROR_INPUT, "--expect takes NAME=VALUE, not '%s'",
				       *each);
		if (!check_output_name(flow, parts[0], error))
			return false;
	}
	return !launch->output || check_output_name(flow, launch->output, error);
}

static bool matches(const json_t *value, const char *expected)
{
	if (json_is_string(value))
		return g_str_equal(json_string_value(value), expected);
	if (json_is_boolean(value))
		return g_ascii_strcasecmp(expected, json_is_true(value) ? "true" : "false") == 0;

	g_autoptr(json_t) parsed = kf_json_parse(expected, -1, NULL);
	if (json_is_number(value) && json_is_number(parsed))
		return json_number_value(value) == json_number_value(parsed);
	return json_equal(value, parsed);
}

bool kf_launch_meets_expectations(const kf_launch *launch, const json_t *outputs, const char *place)
{
	bool all = true;

	for (char **each = launch->expectations; each && *each; each++) {
		g_auto(GStrv) parts = g_strsplit(*each, "=", 2);
		const json_t *value = json_object_get(outputs, parts[0]);
		g_autofree char *actual = kf_json_dump(value);

		if (!matches(value, parts[1])) {
			kf_warn("%sexpected %s to be %s, but it is %s", place, parts[0], parts[1],
				actual);
			all = false;
		}
	}
	return all;
}

static void print_outputs(const kf_launch *launch, const kf_flow *flow, const json_t *outputs)
{
	const char *name = launch->output ?: (launch->json ? NULL : flow->print);
	const json_t *chosen = name ? json_object_get(outputs, name) : NULL;

	if (json_is_string(chosen)) {
		const char *text = json_string_value(chosen);
		g_autofree char *safe = isatty(STDOUT_FILENO) ? kf_text_printable(text) : NULL;

		printf("%s%s", safe ?: text, *text && !g_str_has_suffix(text, "\n") ? "\n" : "");
	} else if (chosen || launch->json) {
		kf_cli_print_json(chosen ?: outputs);
	} else {
		kf_view_members(stdout, 0, outputs);
	}
}

static void print_totals(const json_t *run)
{
	g_autofree char *time = kf_duration_format(kf_json_int(run, "active"));

	fprintf(stderr, "run %s finished in %s", kf_json_string(run, "id"), time);
	if (kf_json_int(run, "tokens"))
		fprintf(stderr, ", %" JSON_INTEGER_FORMAT " tokens", kf_json_int(run, "tokens"));
	if (kf_json_number(run, "cost") > 0)
		fprintf(stderr, ", $%.4f", kf_json_number(run, "cost"));
	fputc('\n', stderr);
}

static kf_exit report_failure(const json_t *run, const GError *error)
{
	kf_exit status = kf_cli_fail(error);

	if (status == KF_EXIT_PAUSED || status == KF_EXIT_INTERRUPTED)
		fprintf(stderr, "To go on: kflow resume %s\n", kf_json_string(run, "id"));
	else if (status == KF_EXIT_FAILED && kf_json_int(run, "tokens"))
		fprintf(stderr, "To try again from there: kflow resume %s\n",
			kf_json_string(run, "id"));
	return status;
}

static json_t *execute(const kf_launch *launch, kf_run *run, GError **error)
{
	if (launch->quiet)
		return kf_run_execute(run, NULL, error);

	g_autoptr(kf_progress) progress = kf_progress_new();
	kf_run_observer observer = kf_progress_observer(progress);
	g_autofree char *flow = kf_text_excerpt(kf_run_flow(run)->name, kf_view_width(stderr));

	fprintf(stderr, "run %s: %s\n", kf_json_string(kf_run_row(run), "id"), flow);
	return kf_run_execute(run, &observer, error);
}

kf_exit kf_launch_finish(const kf_launch *launch, kf_run *run)
{
	g_autoptr(GError) error = NULL;

	kf_cli_catch_interrupts();
	g_autoptr(json_t) outputs = execute(launch, run, &error);
	if (!outputs)
		return report_failure(kf_run_row(run), error);

	if (!launch->quiet)
		print_totals(kf_run_row(run));
	print_outputs(launch, kf_run_flow(run), outputs);
	return kf_launch_meets_expectations(launch, outputs, "") ? KF_EXIT_OK : KF_EXIT_UNEXPECTED;
}
