#include "cli/batch/display.h"

#include "base/text.h"
#include "cli/batch/summary.h"
#include "cli/view/terminal.h"

#define REDRAW_MS 200
#define PIPE_REPORT_MS 10000
#define FAILURES_SHOWN 10

struct kf_batch_display {
	const kf_launch *launch;
	const kf_batch *batch;
	gint64 began;
	json_t *values; /* see kf_summary_count() */
	size_t unexpected;
	char *first_pause;
	guint timer;
	bool is_live, has_live_line;
};

static void clear_live_line(kf_batch_display *display)
{
	if (display->has_live_line)
		fputs(KF_CLEAR_LINE, stderr);
	display->has_live_line = false;
}

static gboolean report(void *data)
{
	kf_batch_display *display = data;
	kf_batch_tally tally = kf_batch_count(display->batch);
	g_autofree char *line =
		kf_summary_progress(&tally, g_get_monotonic_time() - display->began);
	g_autofree char *fitted = kf_view_fit(line, kf_view_width(stderr) - 1);

	if (display->is_live)
		fprintf(stderr, KF_CLEAR_LINE "%s", fitted);
	else
		fprintf(stderr, "%s\n", line);
	display->has_live_line = display->is_live;
	return G_SOURCE_CONTINUE;
}

static void on_note(void *data, const char *text)
{
	kf_batch_display *display = data;
	g_autofree char *safe = kf_text_printable(text);

	if (display->launch->quiet)
		return;
	clear_live_line(display);
	fprintf(stderr, "%s\n", safe);
}

static void on_ended(void *data, const json_t *result)
{
	kf_batch_display *display = data;
	const json_t *outputs = json_object_get(result, "outputs");
	g_autofree char *place = g_strdup_printf("line %d: ", (int)kf_json_int(result, "line"));

	if (outputs && display->launch->expectations) {
		clear_live_line(display);
		display->unexpected +=
			!kf_launch_meets_expectations(display->launch, outputs, place);
	}
	kf_summary_count(display->values, outputs);
	if (!display->first_pause && g_str_equal(kf_json_string(result, "status"), "paused"))
		display->first_pause = g_strconcat(place, kf_json_string(result, "error"), NULL);

	if (g_str_equal(kf_json_string(result, "status"), "failed") &&
	    kf_batch_count(display->batch).failed <= FAILURES_SHOWN) {
		g_autofree char *text = g_strconcat(place, kf_json_string(result, "error"), NULL);
		g_autofree char *line = kf_text_excerpt(text, 400);

		on_note(display, line);
	}
}

static bool deliver(void *data, const json_t *result)
{
	kf_batch_display *display = data;
	const char *chosen = display->launch->output;
	json_t *value = chosen ? json_object_get(json_object_get(result, "outputs"), chosen) : NULL;
	g_autoptr(json_t) shown = json_copy((json_t *)result);

	if (value)
		json_object_set_new(shown, "outputs", json_pack("{s:O}", chosen, value));
	if (isatty(STDOUT_FILENO))
		clear_live_line(display);
	return kf_cli_print_json_in_turn(shown);
}

kf_batch_display *kf_batch_display_new(const kf_launch *launch, const kf_batch *batch)
{
	kf_batch_display *display = g_new0(kf_batch_display, 1);
	size_t lines = kf_batch_count(batch).lines;

	display->launch = launch;
	display->batch = batch;
	display->began = g_get_monotonic_time();
	display->values = json_object();
	display->is_live = kf_view_is_live(stderr);
	if (launch->quiet)
		return display;
	fprintf(stderr, "batch %s: %zu line%s\n", kf_batch_id(batch), lines, lines == 1 ? "" : "s");
	display->timer =
		g_timeout_add(display->is_live ? REDRAW_MS : PIPE_REPORT_MS, report, display);
	return display;
}

void kf_batch_display_free(kf_batch_display *display)
{
	g_clear_handle_id(&display->timer, g_source_remove);
	json_decref(display->values);
	g_free(display->first_pause);
	g_free(display);
}

kf_batch_observer kf_batch_display_observer(kf_batch_display *display)
{
	return (kf_batch_observer){ on_ended, deliver, on_note, display };
}

static kf_exit status_of(const kf_batch_display *display, const kf_batch_tally *tally)
{
	if (tally->unfinished)
		return KF_EXIT_PAUSED;
	if (tally->failed)
		return KF_EXIT_FAILED;
	return display->unexpected ? KF_EXIT_UNEXPECTED : KF_EXIT_OK;
}

kf_exit kf_batch_display_finish(kf_batch_display *display, const GError *error)
{
	kf_batch_tally tally = kf_batch_count(display->batch);
	const char *id = kf_batch_id(display->batch);

	clear_live_line(display);
	if (!display->launch->quiet && !(error && kf_error_code_of(error) == KF_ERROR_INPUT))
		kf_summary_print(id, &tally, display->values,
				 g_get_monotonic_time() - display->began);

	if (!error && display->first_pause)
		kf_warn("%s", display->first_pause);

	kf_exit status = error ? kf_cli_fail(error) : status_of(display, &tally);
	if (status == KF_EXIT_PAUSED || status == KF_EXIT_INTERRUPTED)
		fprintf(stderr, "To go on, run the same command again%s%s%s\n",
			display->launch->id ? "" : ". With --id ", display->launch->id ? "" : id,
			display->launch->id ? "" : " you may change the model");
	return status;
}
