#include "batch/crew.h"

#include <sys/resource.h>

#include "engine/budget.h"

#define MANY_RUNS 10
#define DOWNLOADS_AT_ONCE 4
/* Each run may hold a worker's descriptors, a connection and the locks of its layers. */
#define DESCRIPTORS_WANTED 65536

struct shift {
	const kf_crew *crew;
	kf_engine engine;
	kf_gate door;
	bool is_paused;
};

/*
 * A run that would only stand in line starts later. So runs end steadily and hold little, while
 * those that wait for a model never keep others from the cores.
 */
static bool admit(struct shift *shift, size_t index, kf_run **run, GError **error)
{
	g_autoptr(kf_turn) turn = kf_turn_take(&shift->door, error);

	if (!turn || !kf_task_yield(error) || !kf_commons_await_room(shift->engine.commons, error))
		return false;
	if (!shift->is_paused)
		*run = shift->crew->open(shift->crew->data, index, &shift->engine, &turn);
	return true;
}

static bool take_through(size_t index, void *data, GError **error)
{
	struct shift *shift = data;
	const kf_crew *crew = shift->crew;
	g_autoptr(GError) failure = NULL;
	g_autoptr(kf_run) run = NULL;

	if (!admit(shift, index, &run, error))
		return false;
	if (!run)
		return kf_task_check(error);

	json_decref(kf_run_execute(run, crew->observer, &failure));
	bool pauses_all = failure && kf_error_code_of(failure) == KF_ERROR_PAUSED &&
			  !kf_run_is_over_budget(run);

	shift->is_paused |= pauses_all;
	if (!crew->close(crew->data, index, run, failure, error) || !kf_task_check(error))
		return false;
	if (pauses_all)
		g_propagate_error(error, g_steal_pointer(&failure));
	return !pauses_all;
}

static json_int_t limit_of(const kf_engine *engine, const char *name)
{
	json_int_t limit = kf_json_int(kf_config_section(engine->config, "batch"), name);

	return MAX(limit, 1);
}

static bool take_all_through(void *data, GError **error)
{
	struct shift *shift = data;

	return kf_task_map(shift->crew->count, limit_of(&shift->engine, "runs"), take_through,
			   shift, error);
}

static void allow_descriptors(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit) == 0 && limit.rlim_cur < DESCRIPTORS_WANTED) {
		limit.rlim_cur = MIN(limit.rlim_max, DESCRIPTORS_WANTED);
		setrlimit(RLIMIT_NOFILE, &limit);
	}
}

bool kf_crew_work(const kf_crew *crew, GError **error)
{
	struct shift shift = { .crew = crew, .engine = *crew->engine, .door.capacity = 1 };
	kf_commons *commons = shift.engine.commons = kf_commons_new(crew->engine->config);

	allow_descriptors();
	commons->requests.capacity = limit_of(crew->engine, "requests");
	commons->serves_many = crew->count >= MANY_RUNS;
	commons->downloads.capacity = DOWNLOADS_AT_ONCE;

	bool done = kf_budget_within(crew->seconds, crew->seconds, kf_budget_flags.seconds,
				     take_all_through, &shift, error);
	kf_commons_unref(commons);
	return done;
}
