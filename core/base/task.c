#include "base/task.h"

#include <glib-unix.h>

#include "base/fiber.h"

struct kf_task {
	kf_fiber fiber;
	void (*function)(void *data);
	void *data;
	kf_task *parent;
	GList *children;
	bool runnable;
	bool cancelled;
	bool ended;
};

/* The main task doubles as the scheduler: the others run while it waits. */
static kf_task main_task;
static kf_task *current = &main_task;
static GQueue run_queue;

gint64 kf_deadline_in(double seconds)
{
	const double century = 100 * 365 * 86400.0;

	return seconds < century ? g_get_monotonic_time() + (gint64)(seconds * G_USEC_PER_SEC)
				 : KF_NEVER;
}

kf_task *kf_task_self(void)
{
	return current;
}

bool kf_task_has_ended(const kf_task *task)
{
	return task->ended;
}

bool kf_task_check(GError **error)
{
	return !current->cancelled || kf_fail(error, KF_ERROR_CANCELLED, "interrupted");
}

void kf_task_wake(kf_task *task)
{
	if (task->runnable || task->ended || (task == current && task != &main_task))
		return;
	task->runnable = true;
	if (task != &main_task)
		g_queue_push_tail(&run_queue, task);
}

static void run_queued_tasks(void)
{
	/* Only those queued now, so that tasks which keep waking each other cannot starve I/O. */
	for (guint count = run_queue.length; count > 0; count--) {
		current = g_queue_pop_head(&run_queue);
		current->runnable = false;
		kf_fiber_switch(&main_task.fiber, &current->fiber);
		current = &main_task;
	}
}

static void suspend(void)
{
	if (current != &main_task) {
		kf_fiber_switch(&current->fiber, &main_task.fiber);
		return;
	}
	for (main_task.runnable = false; !main_task.runnable;) {
		run_queued_tasks();
		g_main_context_iteration(NULL, !main_task.runnable && run_queue.length == 0);
	}
}

static void run_current(void)
{
	current->function(current->data);
	current->ended = true;
	kf_task_wake(current->parent);
	kf_fiber_leave(&current->fiber, &main_task.fiber);
}

kf_task *kf_task_start(void (*function)(void *data), void *data)
{
	kf_task *task = g_new0(kf_task, 1);

	task->function = function;
	task->data = data;
	task->parent = current;
	task->cancelled = current->cancelled;
	current->children = g_list_prepend(current->children, task);
	kf_fiber_init(&task->fiber, run_current);
	kf_task_wake(task);
	return task;
}

void kf_task_join(kf_task *task)
{
	g_assert(task->parent == current);
	while (!task->ended)
		suspend();
	current->children = g_list_remove(current->children, task);
	kf_fiber_clear(&task->fiber);
	g_free(task);
}

void kf_task_cancel(kf_task *task)
{
	task->cancelled = true;
	kf_task_wake(task);
	for (GList *child = task->children; child; child = child->next)
		kf_task_cancel(child->data);
}

static gboolean wake_at_ready_time(GSource *source, G_GNUC_UNUSED GSourceFunc callback, void *task)
{
	g_source_set_ready_time(source, -1);
	kf_task_wake(task);
	return G_SOURCE_CONTINUE;
}

static void suspend_until(gint64 deadline)
{
	static GSourceFuncs alarm_funcs = { .dispatch = wake_at_ready_time };
	g_autoptr(GSource) alarm = g_source_new(&alarm_funcs, sizeof(GSource));

	g_source_set_callback(alarm, NULL, current, NULL);
	g_source_set_ready_time(alarm, deadline == KF_NEVER ? -1 : MAX(deadline, 0));
	g_source_attach(alarm, NULL);
	suspend();
	g_source_destroy(alarm);
}

/* Time is checked first, so that callers see what came in with the deadline before giving up. */
bool kf_task_wait(gint64 deadline, GError **error)
{
	if (!kf_task_check(error))
		return false;
	if (g_get_monotonic_time() >= deadline)
		return kf_fail(error, KF_ERROR_TIMEOUT, "timed out");
	suspend_until(deadline);
	return kf_task_check(error);
}

bool kf_task_yield(GError **error)
{
	suspend_until(0);
	return kf_task_check(error);
}

bool kf_sleep(double seconds, GError **error)
{
	gint64 deadline = kf_deadline_in(seconds);

	while (!current->cancelled && g_get_monotonic_time() < deadline)
		suspend_until(deadline);
	return kf_task_check(error);
}

struct fd_watch {
	kf_task *task;
	bool ready;
};

static gboolean on_fd_ready(G_GNUC_UNUSED int fd, G_GNUC_UNUSED GIOCondition events, void *data)
{
	struct fd_watch *watch = data;

	watch->ready = true;
	kf_task_wake(watch->task);
	return G_SOURCE_REMOVE;
}

bool kf_wait_fd(int fd, GIOCondition events, gint64 deadline, GError **error)
{
	struct fd_watch watch = { .task = current };
	guint source = g_unix_fd_add(fd, events | G_IO_HUP | G_IO_ERR, on_fd_ready, &watch);
	bool ok = true;

	while (ok && !watch.ready)
		ok = kf_task_wait(deadline, error);
	if (!watch.ready)
		g_source_remove(source);
	return ok;
}

bool kf_waiters_wait(kf_waiters *waiters, gint64 deadline, GError **error)
{
	GList link = { .data = current };

	g_queue_push_tail_link(&waiters->tasks, &link);
	bool ok = kf_task_wait(deadline, error);
	g_queue_unlink(&waiters->tasks, &link);
	return ok;
}

void kf_waiters_wake(kf_waiters *waiters)
{
	for (GList *link = waiters->tasks.head; link; link = link->next)
		kf_task_wake(link->data);
}
