/* A batch in this process. */
#include "batch/crew.h"
#include "batch/depot.h"
#include "batch/internal.h"

struct progress {
	kf_batch *batch;
	int running;
};

static void count_running(struct progress *progress, int change)
{
	kf_batch_tally *tally = &progress->batch->tally;

	progress->running += change;
	g_snprintf(tally->activity, sizeof(tally->activity), "%d running", progress->running);
}

static kf_run *open_line(void *data, size_t index, const kf_engine *engine, kf_turn **turn)
{
	struct progress *progress = data;
	g_auto(kf_order) order = { 0 };

	if (!kf_order_read(&order, progress->batch, index))
		return NULL;
	/* A patch that is still to be downloaded waits among the downloads, and holds up no line.
	 */
	if (!order.workspace) {
		g_clear_pointer(turn, kf_turn_end);
		if (!(*turn = kf_turn_take(&engine->commons->downloads, NULL)))
			return NULL;
	}

	kf_run *run = kf_order_start(&order, progress->batch, index, engine);
	count_running(progress, run != NULL);
	return run;
}

static bool close_line(void *data, size_t index, const kf_run *run, const GError *failure,
		       G_GNUC_UNUSED GError **error)
{
	struct progress *progress = data;
	const json_t *row = kf_run_row(run);

	count_running(progress, -1);
	/* A run whose end could not be stored has not ended as its row says. */
	if (failure && !json_object_get(row, "error"))
		kf_batch_fail_line(progress->batch, index, failure);
	else if (kf_task_check(NULL))
		kf_batch_end_line(progress->batch, index, row);
	return true;
}

bool kf_batch_here(kf_batch *batch, GError **error)
{
	g_autofree char *depot = kf_depot_of(batch->engine.config, batch->id);
	const kf_crew crew = {
		.engine = &batch->engine,
		.count = batch->lines->len,
		.seconds = kf_json_number(batch->options.budget, "seconds"),
		.open = open_line,
		.close = close_line,
		.data = &(struct progress){ .batch = batch },
	};

	if (kf_depot_has_round(depot))
		return kf_fail(error, KF_ERROR_INPUT,
			       "batch %s has runs out on a cluster. Collect them by giving --on "
			       "again, or give them up by deleting %s",
			       batch->id, depot);
	return (!batch->stored_runs || kf_batch_survey(batch, error)) && kf_crew_work(&crew, error);
}
