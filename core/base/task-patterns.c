/* Common ways to start and join tasks. */
#include "base/duration.h"
#include "base/task.h"

/* Each stack takes two of the 65,530 mappings that Linux allows a process. */
#define RUNNER_LIMIT 4096

struct map {
	bool (*function)(size_t index, void *data, GError **error);
	void *data;
	size_t next, count;
	GPtrArray *runners;
	GError *error;
};

/* A pause lets the others finish the calls that are already paid for. */
static void note_failure(struct map *map, GError *failure)
{
	bool pauses = kf_error_code_of(failure) == KF_ERROR_PAUSED;

	if (map->error && (pauses || kf_error_code_of(map->error) != KF_ERROR_PAUSED)) {
		g_error_free(failure);
		return;
	}
	g_clear_error(&map->error);
	map->error = failure;
	for (guint i = 0; !pauses && i < map->runners->len; i++)
		kf_task_cancel(map->runners->pdata[i]);
}

static void run_mapped_calls(void *data)
{
	struct map *map = data;

	while (!map->error && map->next < map->count) {
		GError *failure = NULL;

		if (!map->function(map->next++, map->data, &failure))
			note_failure(map, failure);
	}
}

bool kf_task_map(size_t count, size_t limit,
		 bool (*function)(size_t index, void *data, GError **error), void *data,
		 GError **error)
{
	static size_t spare_runners = RUNNER_LIMIT;
	g_autoptr(GPtrArray) runners = g_ptr_array_new();
	struct map map = { .function = function, .data = data, .count = count, .runners = runners };
	size_t width = MIN(MIN(count, limit), spare_runners);

	if (width <= 1)
		run_mapped_calls(&map);
	else
		for (; runners->len < width; spare_runners--)
			g_ptr_array_add(runners, kf_task_start(run_mapped_calls, &map));

	for (; runners->len > 0; runners->len--, spare_runners++)
		kf_task_join(runners->pdata[runners->len - 1]);
	if (map.error)
		g_propagate_error(error, map.error);
	return !map.error;
}

struct timed_call {
	bool (*function)(void *data, GError **error);
	void *data;
	GError *error;
};

static void run_timed_call(void *data)
{
	struct timed_call *call = data;

	call->function(call->data, &call->error);
}

bool kf_task_within(double seconds, bool (*function)(void *data, GError **error), void *data,
		    GError **error)
{
	if (seconds == 0)
		return function(data, error);

	struct timed_call call = { .function = function, .data = data };
	gint64 deadline = kf_deadline_in(seconds);
	kf_task *task = kf_task_start(run_timed_call, &call);

	while (!kf_task_has_ended(task) && kf_task_wait(deadline, NULL))
		;
	bool late = !kf_task_has_ended(task) && kf_task_check(NULL);
	kf_task_cancel(task);
	kf_task_join(task);

	if (late && call.error) {
		g_autofree char *limit = kf_duration_format(seconds * G_USEC_PER_SEC);

		g_error_free(call.error);
		return kf_fail(error, KF_ERROR_TIMEOUT, "timed out after %s", limit);
	}
	if (call.error)
		g_propagate_error(error, call.error);
	return !call.error;
}
