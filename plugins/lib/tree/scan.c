#include "lib/tree/files.h"

#define MOST_THREADS 16
#define FILES_PER_THREAD 32
/* How far threads may run ahead of a slow file, which bounds the findings that wait. */
#define LEAD 256

typedef struct {
	kflow_call *call;
	const GPtrArray *files;
	const kf_scanner *scanner;
	void *data;

	GMutex lock;
	GCond progress;
	unsigned claimed, taken;
	bool over, failed;
	struct {
		bool done;
		void *finding;
	} slots[LEAD];
} scan;

static void end_scan(scan *s, bool failed)
{
	s->failed |= failed && !s->over;
	s->over = true;
}

static bool claim_file(scan *s, unsigned *index)
{
	g_autoptr(GMutexLocker) locked G_GNUC_UNUSED = g_mutex_locker_new(&s->lock);

	while (!s->over && s->claimed - s->taken == LEAD)
		g_cond_wait(&s->progress, &s->lock);
	if (s->over || s->claimed == s->files->len)
		return false;
	*index = s->claimed++;
	return true;
}

/* Hands over all findings whose turn has come. Past the end of the scan, they are only freed. */
static void finish_file(scan *s, unsigned index, void *finding, bool failed)
{
	g_autoptr(GMutexLocker) locked G_GNUC_UNUSED = g_mutex_locker_new(&s->lock);

	if (failed)
		end_scan(s, true);
	s->slots[index % LEAD].finding = finding;
	s->slots[index % LEAD].done = true;
	for (; s->slots[s->taken % LEAD].done; s->taken++) {
		void *due = s->slots[s->taken % LEAD].finding;

		s->slots[s->taken % LEAD].done = false;
		if (!due)
			continue;
		if (!s->over && !s->scanner->take(s->files->pdata[s->taken], due, s->data))
			end_scan(s, false);
		s->scanner->free_finding(due);
	}
	g_cond_broadcast(&s->progress);
}

static void work(scan *s, bool watch_for_cancel)
{
	for (unsigned index, count = 1; claim_file(s, &index); count++) {
		const kf_file *file = s->files->pdata[index];
		bool cancelled = watch_for_cancel && count % 64 == 0 && kflow_cancelled(s->call);
		const kflow_bytes *content = cancelled ? NULL : kflow_read_id(s->call, file->id);
		void *finding = content ? s->scanner->study(file, content, s->data) : NULL;

		finish_file(s, index, finding, !content);
		if (content)
			kflow_release(s->call, content);
	}
}

static void *help(void *s)
{
	work(s, false);
	return NULL;
}

bool kf_files_scan(kflow_call *call, const GPtrArray *files, const kf_scanner *scanner, void *data)
{
	scan s = { .call = call, .files = files, .scanner = scanner, .data = data };
	unsigned threads = MIN(g_get_num_processors(), files->len / FILES_PER_THREAD);
	GThread *helpers[MOST_THREADS] = { NULL };

	g_mutex_init(&s.lock);
	g_cond_init(&s.progress);
	for (unsigned i = 1; i < MIN(threads, MOST_THREADS); i++)
		helpers[i] = g_thread_try_new("scan", help, &s, NULL);
	work(&s, true);
	for (unsigned i = 1; i < MOST_THREADS; i++)
		if (helpers[i])
			g_thread_join(helpers[i]);
	g_cond_clear(&s.progress);
	g_mutex_clear(&s.lock);
	return !s.failed;
}
