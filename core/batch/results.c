/* Each line's one result, and handing them out in the order of the file. */
#include "batch/internal.h"
#include "sandbox/layer/dir.h"

static json_t *new_result(const kf_batch *batch, size_t index, const char *status)
{
	g_autoptr(json_t) line = kf_batch_parse_line(batch, index, NULL);

	return json_pack("{s:I, s:O*, s:O*, s:s}", "line",
			 (json_int_t)g_array_index(batch->lines, kf_jsonl_line, index).number,
			 "patch", json_object_get(line, "patch"), "rev",
			 json_object_get(line, "rev"), "status", status);
}

void kf_batch_deliver(void *data)
{
	kf_batch *batch = data;

	for (size_t index = 0; index < batch->lines->len; index++) {
		json_t **result = &batch->entries[index].result;

		while (!*result)
			if (!kf_waiters_wait(&batch->courier, KF_NEVER, NULL))
				return;
		if (!batch->observer.deliver(batch->observer.data, *result))
			return;
		g_clear_pointer(result, json_decref);
	}
}

/* Takes RESULT. */
static void record(kf_batch *batch, size_t index, json_t *result)
{
	const char *status = kf_json_string(result, "status");

	if (g_str_equal(status, "finished"))
		batch->tally.finished++;
	else if (g_str_equal(status, "failed"))
		batch->tally.failed++;
	else
		batch->tally.unfinished++;
	batch->entries[index].result = result;
	batch->entries[index].has_ended = true;
	batch->observer.ended(batch->observer.data, result);
	kf_waiters_wake(&batch->courier);
}

void kf_batch_end_line(kf_batch *batch, size_t index, const json_t *run)
{
	if (json_is_null(run)) {
		record(batch, index, new_result(batch, index, "pending"));
		return;
	}

	json_t *result = new_result(batch, index, kf_json_string(run, "status"));
	json_object_set(result, "run", json_object_get(run, "id"));
	json_object_set(result, "outputs", json_object_get(run, "outputs"));
	json_object_set(result, "error", json_object_get(run, "error"));
	if (kf_json_int(run, "tokens"))
		json_object_set(result, "tokens", json_object_get(run, "tokens"));
	if (kf_json_number(run, "cost") > 0)
		json_object_set(result, "cost", json_object_get(run, "cost"));
	record(batch, index, result);
}

void kf_batch_fail_line(kf_batch *batch, size_t index, const GError *failure)
{
	if (!kf_task_check(NULL))
		return;

	bool is_paused = kf_error_code_of(failure) == KF_ERROR_PAUSED;
	json_t *result = new_result(batch, index, is_paused ? "paused" : "failed");
	json_object_set_new(result, "error", kf_json_text(failure->message, -1));
	record(batch, index, result);
}

void kf_batch_end_the_rest(kf_batch *batch)
{
	for (size_t index = 0; index < batch->lines->len; index++) {
		g_auto(kf_order) order = { 0 };

		if (!kf_take_turns(NULL) || !kf_task_check(NULL))
			return;
		if (kf_order_read(&order, batch, index))
			kf_batch_end_line(batch, index, order.earlier);
	}
}
