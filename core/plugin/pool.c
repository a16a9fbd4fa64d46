#include "plugin/pool.h"

/* Idle workers that are kept beyond the limit, so that each plugin of a flow keeps its own. */
#define SPARE_WORKERS 32

struct kf_pool {
	unsigned limit;
	unsigned busy;
	GQueue line; /* of tasks, which are served in the order they came */
	GQueue idle; /* the most recently used first */
};

kf_pool *kf_pool_new(unsigned limit)
{
	kf_pool *pool = g_new0(kf_pool, 1);

	pool->limit = limit;
	return pool;
}

void kf_pool_free(kf_pool *pool)
{
	g_queue_clear_full(&pool->idle, (GDestroyNotify)kf_worker_free);
	kf_worker_await_dismissed();
	g_free(pool);
}

static void wake_next(kf_pool *pool)
{
	if (pool->line.head && pool->busy < pool->limit)
		kf_task_wake(pool->line.head->data);
}

static bool wait_for_turn(kf_pool *pool, GError **error)
{
	GList place = { .data = kf_task_self() };
	bool ok = kf_task_check(error);

	g_queue_push_tail_link(&pool->line, &place);
	while (ok && (pool->line.head != &place || pool->busy >= pool->limit))
		ok = kf_task_wait(KF_NEVER, error);
	g_queue_unlink(&pool->line, &place);
	if (ok)
		pool->busy++;
	wake_next(pool);
	return ok;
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

	if (!wait_for_turn(pool, error))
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
	if (pool->idle.length > pool->limit + SPARE_WORKERS)
		kf_worker_free(g_queue_pop_tail(&pool->idle));
	kf_pool_step_aside(pool);
}

void kf_pool_step_aside(kf_pool *pool)
{
	pool->busy--;
	wake_next(pool);
}

void kf_pool_step_in(kf_pool *pool)
{
	pool->busy++;
}
