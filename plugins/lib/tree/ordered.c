#include "lib/tree/ordered.h"

#define MOST_THREADS 16
#define ITEMS_PER_THREAD 32
/* How far threads may run ahead of a slow item, which bounds the findings that wait. */
#define LEAD 256

typedef struct {
	kflow_call *call;
	unsigned count;
	const kf_ordered_work *work;
	void *data;

	GMutex lock;
	GCond progress;
	unsigned claimed, taken, waiting;
	bool taking, over, failed;
	struct {
		bool done, failed;
		void *finding;
	} slots[LEAD];
} team;

/* These two are called with the lock held. */
static bool claim_item(team *t, unsigned *item)
{
	while (!t->over && t->claimed - t->taken == LEAD) {
		t->waiting++;
		g_cond_wait(&t->progress, &t->lock);
		t->waiting--;
	}
	if (t->over || t->claimed == t->count)
		return false;
	*item = t->claimed++;
	return true;
}

/* Hands over all findings whose turn has come. Past the end of the work, they are only freed. */
static void take_due(team *t)
{
	t->taking = true;
	for (; t->slots[t->taken % LEAD].done; t->taken++) {
		void *finding = t->slots[t->taken % LEAD].finding;

		t->slots[t->taken % LEAD].done = false;
		if (!t->over && t->slots[t->taken % LEAD].failed)
			t->over = t->failed = true;
		if (t->waiting)
			g_cond_broadcast(&t->progress);
		if (!finding)
			continue;

		g_mutex_unlock(&t->lock);
		bool go_on = !t->over && t->work->take(t->taken, finding, t->data);
		t->work->free_finding(finding);
		g_mutex_lock(&t->lock);
		t->over = !go_on;
	}
	t->taking = false;
	if (t->waiting)
		g_cond_broadcast(&t->progress);
}

static void take_part(team *t, bool watch_for_cancel)
{
	g_mutex_lock(&t->lock);
	for (unsigned item, count = 1; claim_item(t, &item); count++) {
		void *finding = NULL;

		g_mutex_unlock(&t->lock);
		bool cancelled = watch_for_cancel && count % 64 == 0 && kflow_cancelled(t->call);
		bool studied = !cancelled && t->work->study(item, &finding, t->data);
		g_mutex_lock(&t->lock);

		t->slots[item % LEAD].finding = finding;
		t->slots[item % LEAD].failed = !studied;
		t->slots[item % LEAD].done = true;
		if (!t->taking)
			take_due(t);
	}
	g_mutex_unlock(&t->lock);
}

static void *help(void *t)
{
	take_part(t, false);
	return NULL;
}

bool kf_work_in_order(kflow_call *call, unsigned count, const kf_ordered_work *work, void *data)
{
	team t = { .call = call, .count = count, .work = work, .data = data };
	unsigned threads = MIN(g_get_num_processors(), count / ITEMS_PER_THREAD);
	GThread *helpers[MOST_THREADS] = { NULL };

	g_mutex_init(&t.lock);
	g_cond_init(&t.progress);
	for (unsigned i = 1; i < MIN(threads, MOST_THREADS); i++)
		helpers[i] = g_thread_try_new("scan", help, &t, NULL);
	take_part(&t, true);
	for (unsigned i = 1; i < MOST_THREADS; i++)
		if (helpers[i])
			g_thread_join(helpers[i]);
	g_cond_clear(&t.progress);
	g_mutex_clear(&t.lock);
	return !t.failed;
}
