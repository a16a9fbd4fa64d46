/* Watching a run that another process is writing. */
#include "base/task.h"
#include "cli/cli.h"
#include "cli/view/run.h"
#include "cli/view/terminal.h"
#include "trajectory/runs.h"
#include "trajectory/spans.h"

#define POLL_SECONDS 0.1

struct follower {
	kf_store *store;
	json_t *run;
	bool as_json;
	int depth;
	gint64 next_seq;
	json_t *watched; /* by address, the spans that may yet change, as last printed */
};

/* When that happened which is news about a span: its start, or its end. */
static gint64 time_of(const struct follower *follower, const json_t *span)
{
	bool is_known = json_object_get(follower->watched, kf_json_string(span, "address"));

	return (is_known ? kf_json_int(span, "finished") : 0) ?: kf_json_int(span, "started");
}

static int by_time(const void *a, const void *b, void *follower)
{
	gint64 first = time_of(follower, *(json_t *const *)a);
	gint64 second = time_of(follower, *(json_t *const *)b);

	return (first > second) - (first < second);
}

static void report(struct follower *follower, json_t *span)
{
	const char *address = kf_json_string(span, "address");
	const json_t *before = json_object_get(follower->watched, address);

	if (before && kf_json_int(before, "finished") == kf_json_int(span, "finished"))
		return;
	follower->next_seq = MAX(follower->next_seq, kf_json_int(span, "seq") + 1);
	/* A resumed run does again what had failed. */
	if (kf_json_int(span, "settled"))
		json_object_del(follower->watched, address);
	else
		json_object_set(follower->watched, address, span);

	if (follower->depth >= 0 && kf_json_int(span, "nesting") > follower->depth)
		return;
	if (follower->as_json)
		kf_cli_print_json(span);
	else
		kf_view_tree_line(span, false, kf_view_width(stdout));
}

static bool report_news(struct follower *follower, GError **error)
{
	g_autoptr(json_t) seqs = json_array();
	g_autoptr(GPtrArray) in_order = g_ptr_array_new();

	kf_json_each_member(span, follower->watched)
		json_array_append(seqs, json_object_get(span, "seq"));

	g_autoptr(json_t) news =
		kf_spans_news(follower->store, kf_json_int(follower->run, "number"),
			      follower->next_seq, seqs, error);
	kf_json_each(span, news)
		g_ptr_array_add(in_order, span);
	g_ptr_array_sort_with_data(in_order, by_time, follower);
	for (size_t i = 0; i < in_order->len; i++)
		report(follower, in_order->pdata[i]);
	return news && (fflush(stdout) == 0 || kf_fail_errno(error, "cannot write"));
}

static bool refresh(kf_store *store, json_t *run, GError **error)
{
	g_autoptr(json_t) now = kf_runs_find(store, kf_json_string(run, "id"), error);

	return now && json_object_clear(run) == 0 && json_object_update(run, now) == 0;
}

bool kf_view_follow(kf_store *store, json_t *run, bool as_json, int depth, GError **error)
{
	g_autoptr(json_t) watched = json_object();
	struct follower follower = { store, run, as_json, depth, 0, watched };

	/* The status is read before the spans, so the last look misses none. */
	while (report_news(&follower, error)) {
		if (!g_str_equal(kf_json_string(run, "status"), "running"))
			return true;
		if (!kf_sleep(POLL_SECONDS, error) || !refresh(store, run, error))
			break;
	}
	return false;
}
