/* Workers that are kept for the next call. Only so many compute at a time, and others take turns.
 */
#pragma once

#include "plugin/worker.h"

typedef struct kf_pool kf_pool;

kf_pool *kf_pool_new(unsigned limit);
/* Ends all workers. None may be taken. */
void kf_pool_free(kf_pool *pool);

/* Waits for a turn, and returns an idle worker that matches or else a new one. */
kf_worker *kf_pool_take(kf_pool *pool, const kf_plugin *plugin, const char *const *grants,
			const kf_worker_options *options, GError **error);
/* Ends the turn. WORKER is NULL if it is of no more use. */
void kf_pool_put(kf_pool *pool, kf_worker *worker);

/* Between these, a call that only waits lets others have its turn. Neither waits. */
void kf_pool_step_aside(kf_pool *pool);
void kf_pool_step_in(kf_pool *pool);

/* Waits while enough calls stand in line to keep the workers busy. */
bool kf_pool_await_room(kf_pool *pool, GError **error);
