#include "plugin/pool.h"

#include "base/gate.h"

/* Idle workers that are kept beyond the limit, so that each plugin of a flow keeps its own. */
#define SPARE_WORKERS 32

struct kf_pool {
	kf_gate turns;
	GQueue idle; /* the most recently used first */
};

kf_pool *kf_pool_new(unsigned limit)
{
	kf_pool *pool = g_new0(kf_pool, 1);

	pool->turns.capacity = limit;
	return pool;
}

void kf_pool_free(kf_pool *pool)
{
	g_queue_clear_full(&pool->idle, (GDestroyNotify)kf_worker_free);
	kf_worker_await_dismissed();
	g_free(pool);
}

static kf_worker *take_idle(kf_pool *pool, const kf_plugin *plugin, const char *const *grants)
{
	for (GList *link = pool->idle.head; link; link = link->next) {
		kf_worker *worker = link->data;

		if (kf_worker_matches(worker, plugin, grants)) {
			g_queue_delete_link(&pool->idle, link);
			return worker;
		}
	}
	return NULL;
}

kf_worker *kf_pool_take(kf_pool *pool, const kf_plugin *plugin, const char *const *grants,
			const kf_worker_options *options, GError **error)
{
	kf_worker *worker;

	if (!kf_gate_enter(&pool->turns, 1, error))
		return NULL;
	while ((worker = take_idle(pool, plugin, grants)) && !kf_worker_is_ready(worker))
		kf_worker_free(worker);
	if (!worker)
		worker = kf_worker_start(plugin, grants, options, error);
	if (!worker)
		kf_pool_step_aside(pool);
	return worker;
}

void kf_pool_put(kf_pool *pool, kf_worker *worker)
{
	if (worker)
		g_queue_push_head(&pool->idle, worker);
	if (pool->idle.length > pool->turns.capacity + SPARE_WORKERS)
		kf_worker_free(g_queue_pop_tail(&pool->idle));
	kf_pool_step_aside(pool);
}

void kf_pool_step_aside(kf_pool *pool)
{
	kf_gate_leave(&pool->turns, 1);
}

void kf_pool_step_in(kf_pool *pool)
{
	kf_gate_barge(&pool->turns, 1);
}

bool kf_pool_await_room(kf_pool *pool, GError **error)
{
	return kf_gate_await_short_line(&pool->turns, error);
}
