#include "sandbox/vm/pool.h"

#include <poll.h>
#include <signal.h>

#include "base/channel.h"
#include "base/files.h"
#include "base/gate.h"
#include "base/machine.h"
#include "base/process.h"
#include "sandbox/vm/hardware.h"

#define STOP_TIME_MS 10000
/* What QEMU and the helper take beside the guest's memory. */
#define OVERHEAD_MIB 256

struct kf_vm_pool {
	char *uri, *cache;
	kf_scratch *scratch;
	kf_gate count, memory; /* the second in MiB */
	unsigned started;
	GQueue idle;
};

struct kf_vm_helper {
	kf_vm_pool *pool;
	unsigned number;
	char *folder;
	kf_process *process;
	int channel;
	guint64 reserved; /* of the pool's memory */
	bool is_busy;     /* with a request, or with a VM */
};

/* It blocks, because a cancelled task cannot wait. The keeper takes some milliseconds. */
static void stop_helper(void *data)
{
	kf_vm_helper *helper = data;

	if (helper->process) {
		kill(kf_process_pid(helper->process), SIGTERM);
		poll(&(struct pollfd){ helper->channel, POLLRDHUP, 0 }, 1, STOP_TIME_MS);
		kf_process_free(helper->process);
	}
	kf_close(&helper->channel);
	if (helper->folder)
		kf_scratch_remove(helper->folder);
	g_free(helper->folder);
	g_free(helper);
}

static void free_pool(void *data)
{
	kf_vm_pool *pool = data;

	g_queue_clear_full(&pool->idle, stop_helper);
	kf_scratch_free(pool->scratch);
	g_free(pool->cache);
	g_free(pool->uri);
	g_free(pool);
}

static unsigned default_limit(void)
{
	unsigned by_memory = MAX(1, kf_machine_memory_mib() / KF_VM_USUAL_MEMORY_MIB);

	return MIN(by_memory, MAX(2, kf_machine_cpus() / 2));
}

kf_vm_pool *kf_vm_pool_of(const json_t *settings, GData **state, GError **error)
{
	kf_vm_pool *pool = g_datalist_get_data(state, "vm-pool");

	if (pool)
		return pool;

	g_autofree char *folder = kf_home_folder(KF_HOME_CACHE, "vm", error);
	g_autofree char *cache = folder ? kf_home_folder(KF_HOME_CACHE, "vm/libvirt", error) : NULL;
	kf_scratch *scratch = cache ? kf_scratch_new(folder, error) : NULL;
	if (!scratch)
		return NULL;

	const char *uri = kf_json_string(settings, "libvirt");
	pool = g_new0(kf_vm_pool, 1);
	pool->uri = uri && *uri ? g_strdup(uri) : NULL;
	pool->cache = g_steal_pointer(&cache);
	pool->scratch = scratch;
	pool->count.capacity = MAX(kf_json_int(settings, "vms"), 0) ?: default_limit();
	pool->memory.capacity = (guint64)MAX(kf_json_int(settings, "vm_memory_mb"), 0)
					?: kf_machine_memory_mib() * 3 / 4;
	g_datalist_set_data_full(state, "vm-pool", pool, free_pool);
	return pool;
}

const kf_scratch *kf_vm_pool_scratch(const kf_vm_pool *pool)
{
	return pool->scratch;
}

bool kf_vm_pool_is_full(const kf_vm_pool *pool, guint64 memory)
{
	return kf_gate_would_block(&pool->count, 1) ||
	       kf_gate_would_block(&pool->memory, memory + OVERHEAD_MIB);
}

bool kf_vm_pool_await_room(GData **state, GError **error)
{
	kf_vm_pool *pool = g_datalist_get_data(state, "vm-pool");

	return !pool || kf_gate_await_short_line(&pool->count, error);
}

/* What libvirt needs to find QEMU and the user's session daemon, and no key. */
static char **helper_environment(void)
{
	static const char *const kept[] = {
		"HOME",           "TMPDIR",       "XDG_RUNTIME_DIR", "XDG_CONFIG_HOME",
		"XDG_CACHE_HOME", "ASAN_OPTIONS", "UBSAN_OPTIONS"
	};
	const char *own_path = g_getenv("PATH");
	g_autofree char *path =
		g_strconcat(own_path ? own_path : "/usr/bin", ":/usr/sbin:/sbin", NULL);
	char **env = g_environ_setenv(NULL, "LIBVIRT_LOG_OUTPUTS", "4:file:/dev/null", TRUE);

	for (size_t i = 0; i < G_N_ELEMENTS(kept); i++)
		if (g_getenv(kept[i]))
			env = g_environ_setenv(env, kept[i], g_getenv(kept[i]), TRUE);
	return g_environ_setenv(env, "PATH", path, TRUE);
}

static bool start_process(kf_vm_helper *helper, GError **error)
{
	const kf_vm_pool *pool = helper->pool;
	kf_autoclose int far_end = -1;

	helper->folder = kf_scratch_add_folder(pool->scratch, error);
	if (!helper->folder || !kf_channel_open(&helper->channel, &far_end, error))
		return false;

	g_autofree char *program = kf_helper_path("kflow-vm");
	g_auto(GStrv) env = helper_environment();
	const char *argv[] = { program,        pool->cache, pool->scratch->path,
			       helper->folder, pool->uri,   NULL };
	const int fds[] = { -1, -1, STDERR_FILENO, [KF_VM_CHANNEL] = far_end };
	kf_process_options options = { argv, (const char *const *)env, NULL, fds,
				       G_N_ELEMENTS(fds) };

	helper->process = kf_process_start(&options, error);
	return helper->process;
}

static kf_vm_helper *start_helper(kf_vm_pool *pool, GError **error)
{
	kf_vm_helper *helper = g_new0(kf_vm_helper, 1);

	*helper = (kf_vm_helper){ .pool = pool, .number = ++pool->started, .channel = -1 };
	if (start_process(helper, error))
		return helper;
	stop_helper(helper);
	return NULL;
}

static bool reserve(kf_vm_pool *pool, guint64 memory, GError **error)
{
	if (!kf_gate_enter(&pool->count, 1, error))
		return false;
	if (kf_gate_enter(&pool->memory, memory, error))
		return true;
	kf_gate_leave(&pool->count, 1);
	return false;
}

static void give_back(kf_vm_pool *pool, guint64 memory)
{
	kf_gate_leave(&pool->memory, memory);
	kf_gate_leave(&pool->count, 1);
}

kf_vm_helper *kf_vm_helper_take(kf_vm_pool *pool, guint64 memory, GError **error)
{
	if (!reserve(pool, memory + OVERHEAD_MIB, error))
		return NULL;

	kf_vm_helper *helper = g_queue_pop_head(&pool->idle) ?: start_helper(pool, error);
	if (helper)
		helper->reserved = memory + OVERHEAD_MIB;
	else
		give_back(pool, memory + OVERHEAD_MIB);
	return helper;
}

void kf_vm_helper_correct_memory(kf_vm_helper *helper, guint64 memory)
{
	kf_gate_barge(&helper->pool->memory, memory + OVERHEAD_MIB);
	kf_gate_leave(&helper->pool->memory, helper->reserved);
	helper->reserved = memory + OVERHEAD_MIB;
}

void kf_vm_helper_return(kf_vm_helper *helper)
{
	kf_vm_pool *pool = helper->pool;
	guint64 reserved = helper->reserved;

	if (helper->is_busy)
		stop_helper(helper);
	else
		g_queue_push_head(&pool->idle, helper);
	give_back(pool, reserved);
}

unsigned kf_vm_helper_realm(const kf_vm_helper *helper)
{
	return helper->pool->uri ? helper->number : 0;
}

static bool exchange(kf_vm_helper *helper, const json_t *request, const kf_sandbox_job *job,
		     kf_message *reply, GError **error)
{
	gint64 deadline = job ? job->deadline : KF_NEVER;

	if (!kf_channel_send(helper->channel, request, NULL, deadline, error))
		return false;
	while (kf_channel_receive(helper->channel, reply, deadline, error)) {
		if (!job || !kf_json_bool(reply->json, "Stream"))
			return true;
		job->output(job->data, g_bytes_get_data(reply->bytes, NULL),
			    g_bytes_get_size(reply->bytes));
		/* A flood never has to wait, and so would never meet its deadline. */
		if (g_get_monotonic_time() >= deadline)
			return kf_fail(error, KF_ERROR_TIMEOUT, "timed out");
		if (!kf_task_yield(error))
			return false;
	}
	return false;
}

json_t *kf_vm_helper_ask(kf_vm_helper *helper, const char *verb, const json_t *fields,
			 const kf_sandbox_job *job, GError **error)
{
	g_autoptr(json_t) request = json_pack("{s:s}", "Do", verb);
	g_auto(kf_message) reply = { 0 };

	json_object_update(request, (json_t *)fields);
	helper->is_busy = true;
	if (!exchange(helper, request, job, &reply, error)) {
		kf_fail_in(error, "kflow-vm");
		return NULL;
	}
	/* A VM that waits for the next request must not be left to another caller. */
	helper->is_busy = kf_json_bool(reply.json, "KeepsVm");
	return kf_message_check(reply.json, error) ? json_incref(reply.json) : NULL;
}
