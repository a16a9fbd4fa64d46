/*
 * kflow's one way to wait: coroutines on GLib's default main context, all in one thread.
 *
 * Code that waits is written straight down. Other tasks run only inside the functions below, so
 * nothing needs a lock. main() is a task too. A GLib callback must not wait: it wakes a task.
 *
 * Tasks nest. A task joins all that it starts, and cancelling it cancels them. From then on each
 * wait of a cancelled task fails with KF_ERROR_CANCELLED, and its functions return as from any
 * other error.
 */
#pragma once

#include "base/error.h"

typedef struct kf_task kf_task;

/* A deadline is a g_get_monotonic_time(). A wait that reaches one fails with KF_ERROR_TIMEOUT. */
#define KF_NEVER G_MAXINT64
gint64 kf_deadline_in(double seconds);

/* FUNCTION begins when the caller next waits. */
kf_task *kf_task_start(void (*function)(void *data), void *data);
/* Waits until the task has ended, even if the caller is cancelled, and frees it. */
void kf_task_join(kf_task *task);
void kf_task_cancel(kf_task *task);
bool kf_task_has_ended(const kf_task *task);

kf_task *kf_task_self(void);
/* Fails if the caller is cancelled. */
bool kf_task_check(GError **error);

/*
 * Waits for kf_task_wake(). The end of a child also wakes its parent, so callers loop on what they
 * wait for.
 */
bool kf_task_wait(gint64 deadline, GError **error);
void kf_task_wake(kf_task *task);

/* Lets signals, timers and other tasks have a turn. For loops that may never need to wait. */
bool kf_task_yield(GError **error);
bool kf_sleep(double seconds, GError **error);
/* Also returns true at a hang-up or an error on FD, which the next read or write will report. */
bool kf_wait_fd(int fd, GIOCondition events, gint64 deadline, GError **error);

/*
 * Calls FUNCTION for 0 to COUNT - 1, at most LIMIT at a time. The first failure cancels the
 * others and is the one returned. KF_ERROR_PAUSED starts no more, but lets those under way finish.
 */
bool kf_task_map(size_t count, size_t limit,
		 bool (*function)(size_t index, void *data, GError **error), void *data,
		 GError **error);

/* Calls FUNCTION, and cancels it after SECONDS unless that is 0. Then fails with KF_ERROR_TIMEOUT.
 */
bool kf_task_within(double seconds, bool (*function)(void *data, GError **error), void *data,
		    GError **error);

/* Tasks that wait for something shared to change. A zeroed one is ready for use. */
typedef struct {
	GQueue tasks;
} kf_waiters;

bool kf_waiters_wait(kf_waiters *waiters, gint64 deadline, GError **error);
void kf_waiters_wake(kf_waiters *waiters);
