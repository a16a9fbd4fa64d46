#include "cli/launch/progress.h"

#include "base/duration.h"
#include "base/text.h"
#include "cli/view/view.h"

#define REDRAW_MS 100
#define PIPE_REPORT_INTERVAL (5 * G_USEC_PER_SEC)

struct activity {
	const json_t *span;
	char *report;
	gint64 reported; /* when a report last went to a pipe */
};

struct kf_progress {
	GQueue activities; /* the spans that have no end yet, the latest to show life last */
	GHashTable *links; /* from a span to its link in the queue */
	guint redraw_timer;
	bool has_live_line;
	unsigned frame;
};

static void print_line(kf_progress *progress, const char *printable)
{
	fprintf(stderr, "%s%s\n", progress->has_live_line ? KF_CLEAR_LINE : "", printable);
	progress->has_live_line = false;
}

static gboolean redraw(void *data)
{
	static const char spinner[] = "-\\|/";
	kf_progress *progress = data;
	const struct activity *latest = g_queue_peek_tail(&progress->activities);

	if (!latest)
		return G_SOURCE_CONTINUE;

	g_autofree char *time =
		kf_duration_format(g_get_real_time() - kf_json_int(latest->span, "started"));
	g_autofree char *line =
		g_strdup_printf("%c %s %s %s  %s", spinner[progress->frame++ % 4],
				kf_json_string(latest->span, "type"),
				kf_json_string(latest->span, "name"), time, latest->report ?: "");
	g_autofree char *fitted = kf_text_excerpt(line, kf_view_width(stderr) - 1);

	fprintf(stderr, KF_CLEAR_LINE "%s", fitted);
	progress->has_live_line = true;
	return G_SOURCE_CONTINUE;
}

/* These are announced as they start, above their children. The others get a line as they end. */
static bool is_heading(const json_t *span)
{
	const char *type = kf_json_string(span, "type");

	return !g_str_equal(type, "llm") && !g_str_equal(type, "tool") &&
	       (!g_str_equal(type, "action") ||
		g_strv_contains((const char *[]){ "If", "Try", "Catch", NULL },
				kf_json_string(span, "name")));
}

static void on_started(void *data, const json_t *span)
{
	kf_progress *progress = data;
	struct activity *activity = g_new0(struct activity, 1);

	activity->span = span;
	g_queue_push_tail(&progress->activities, activity);
	g_hash_table_insert(progress->links, (void *)span, progress->activities.tail);
	if (is_heading(span) && json_object_get(span, "parent")) {
		g_autofree char *title = kf_view_span_title(span);
		g_autofree char *line = kf_text_excerpt(title, kf_view_width(stderr));

		print_line(progress, line);
	}
}

static void on_ended(void *data, const json_t *span)
{
	kf_progress *progress = data;
	GList *link = g_hash_table_lookup(progress->links, span);
	struct activity *activity = link->data;

	g_hash_table_remove(progress->links, span);
	g_queue_delete_link(&progress->activities, link);
	g_free(activity->report);
	g_free(activity);

	/* A failure that the flow goes on from is told nowhere else. */
	if (is_heading(span) && !(kf_json_int(span, "settled") && json_object_get(span, "error")))
		return;

	/* An error that may end the run is printed once, in full, by the command. */
	g_autoptr(json_t) shown = json_copy((json_t *)span);
	if (!kf_json_int(span, "settled"))
		json_object_set(shown, "error", json_object_get(span, "error_code"));

	g_autofree char *line = kf_view_span_line(shown, kf_view_width(stderr));
	print_line(progress, line);
}

static void on_progress(void *data, const json_t *span, const char *report)
{
	kf_progress *progress = data;
	GList *link = g_hash_table_lookup(progress->links, span);
	struct activity *activity = link->data;
	gint64 now = g_get_real_time();

	g_free(activity->report);
	activity->report = g_strdup(report);
	g_queue_unlink(&progress->activities, link);
	g_queue_push_tail_link(&progress->activities, link);

	if (progress->redraw_timer ||
	    now - MAX(activity->reported, kf_json_int(span, "started")) < PIPE_REPORT_INTERVAL)
		return;
	activity->reported = now;

	g_autofree char *line = g_strdup_printf("%*s%s: %s", (int)kf_json_int(span, "nesting") * 2,
						"", kf_json_string(span, "name"), report);
	g_autofree char *fitted = kf_text_excerpt(line, kf_view_width(stderr));
	print_line(progress, fitted);
}

static void on_note(void *progress, const char *text)
{
	g_autofree char *safe = kf_text_printable(text);

	print_line(progress, safe);
}

kf_progress *kf_progress_new(void)
{
	kf_progress *progress = g_new0(kf_progress, 1);

	progress->links = g_hash_table_new(NULL, NULL);
	if (kf_view_is_live(stderr))
		progress->redraw_timer = g_timeout_add(REDRAW_MS, redraw, progress);
	return progress;
}

void kf_progress_free(kf_progress *progress)
{
	if (progress->has_live_line)
		fputs(KF_CLEAR_LINE, stderr);
	g_clear_handle_id(&progress->redraw_timer, g_source_remove);
	g_hash_table_unref(progress->links);
	g_free(progress);
}

kf_run_observer kf_progress_observer(kf_progress *progress)
{
	return (kf_run_observer){
		.started = on_started,
		.ended = on_ended,
		.progress = on_progress,
		.note = on_note,
		.data = progress,
	};
}
