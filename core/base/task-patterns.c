/* Common ways to start and join tasks. */
#include "base/duration.h"
#include "base/task.h"

struct map {
	bool (*function)(size_t index, void *data, GError **error);
	void *data;
	size_t next, count;
	GPtrArray *runners;
	GError *error;
};

static void run_mapped_calls(void *data)
{
	struct map *map = data;

	while (!map->error && map->next < map->count) {
		g_autoptr(GError) error = NULL;

		if (map->function(map->next++, map->data, &error) || map->error)
			continue;
		map->error = g_steal_pointer(&error);
		for (guint i = 0; i < map->runners->len; i++)
			kf_task_cancel(map->runners->pdata[i]);
	}
}

bool kf_task_map(size_t count, size_t limit,
		 bool (*function)(size_t index, void *data, GError **error), void *data,
		 GError **error)
{
	g_autoptr(GPtrArray) runners = g_ptr_array_new();
	struct map map = { .function = function, .data = data, .count = count, .runners = runners };

	if (MIN(count, limit) <= 1)
		run_mapped_calls(&map);
	else
		while (runners->len < MIN(count, limit))
			g_ptr_array_add(runners, kf_task_start(run_mapped_calls, &map));

	for (; runners->len > 0; runners->len--)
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
