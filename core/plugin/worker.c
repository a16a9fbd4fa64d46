#include "plugin/worker.h"

#include <glib-unix.h>
#include <linux/landlock.h>
#include <poll.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include "base/files.h"
#include "base/process.h"
#include "base/text.h"
#include "base/util.h"
#include "plugin/output.h"

#define NO_LANDLOCK "KFLOW_NO_LANDLOCK"
#define WATCH_SECONDS 0.05
#define EXIT_SECONDS 2
#define DISMISS_MS 300

struct kf_worker {
	const kf_plugin *plugin;
	char **grants;
	kf_worker_options options;
	kf_process *process;
	kf_output *output;
	int channel;
	double seconds;
	gint64 deadline, next_watch;
	guint source; /* the timer of a dismissed worker, or the watch for a debugger's Ctrl-C */
};

static const char *const no_grants[] = { NULL };
static GQueue dismissed;

static bool has_landlock(void)
{
	return syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION) > 0;
}

bool kf_worker_check_kernel(GError **error)
{
	static bool warned;

	if (has_landlock())
		return true;
	if (g_strcmp0(g_getenv(NO_LANDLOCK), "1") != 0)
		return kf_fail(
			error, KF_ERROR_FAILED,
			"cannot confine plugins without Landlock (%s). It takes Linux 5.13 with "
			"'landlock' in the lsm= boot option, and a container must allow it. "
			"To let plugins open all your files, set " NO_LANDLOCK "=1",
			g_strerror(errno));
	if (!warned)
		kf_warn(NO_LANDLOCK " is set: plugins can read and write all your files");
	warned = true;
	return true;
}

static char **command_line(const kf_worker *worker)
{
	g_autoptr(GStrvBuilder) words = g_strv_builder_new();
	g_autofree char *program = kf_helper_path("worker");
	g_autofree char *memory = g_strdup_printf("%u", worker->options.memory_mb);

	if (worker->options.debugger)
		g_strv_builder_addv(words, (const char **)worker->options.debugger);
	g_strv_builder_add_many(words, program, worker->plugin->path, KF_WORKER_MEMORY, memory,
				NULL);
	g_strv_builder_addv(words, (const char **)worker->grants);
	if (worker->options.debugger)
		g_strv_builder_add_many(words, KF_WORKER_WITHOUT, "confinement", NULL);
	else if (!has_landlock())
		g_strv_builder_add_many(words, KF_WORKER_WITHOUT, "landlock", NULL);
	return g_strv_builder_end(words);
}

static gboolean pass_interrupt(void *process)
{
	kill(kf_process_pid(process), SIGINT);
	return G_SOURCE_CONTINUE;
}

static bool spawn_in_debugger(kf_worker *worker, const char *const *argv, int channel,
			      GError **error)
{
	g_autofree char *folder = g_get_current_dir();
	/* Copies, because GLib closes in the child each descriptor that it has passed on. */
	kf_autoclose int in = dup(STDIN_FILENO);
	kf_autoclose int out = dup(STDERR_FILENO);
	const int fds[] = { in, out, out, [KF_WORKER_CHANNEL] = channel };
	const kf_process_options options = {
		.argv = argv,
		.env = (const char *const *)environ,
		.folder = folder,
		.fds = fds,
		.fd_count = G_N_ELEMENTS(fds),
	};

	worker->process = kf_process_start(&options, error);
	if (!worker->process)
		return kf_fail_as(error, KF_ERROR_INPUT);
	worker->source = g_unix_signal_add(SIGINT, pass_interrupt, worker->process);
	return true;
}

static bool spawn(kf_worker *worker, GError **error)
{
	g_auto(GStrv) words = command_line(worker);
	const char *const *argv = (const char *const *)words;
	kf_autoclose int channel = -1;
	kf_autoclose int output = -1;

	worker->output = kf_output_new(worker->options.echo, &output, error);
	if (!worker->output || !kf_channel_open(&worker->channel, &channel, error))
		return false;
	if (worker->options.debugger)
		return spawn_in_debugger(worker, argv, channel, error);

	const int fds[] = { -1, output, output, [KF_WORKER_CHANNEL] = channel };
	worker->process = kf_process_start(
		&(kf_process_options){ .argv = argv, .fds = fds, .fd_count = G_N_ELEMENTS(fds) },
		error);
	return worker->process;
}

kf_worker *kf_worker_start(const kf_plugin *plugin, const char *const *grants,
			   const kf_worker_options *options, GError **error)
{
	g_autoptr(kf_worker) worker = g_new0(kf_worker, 1);

	worker->plugin = plugin;
	worker->grants = g_strdupv((char **)(grants ? grants : no_grants));
	worker->options = *options;
	worker->channel = -1;
	if (!kf_worker_check_kernel(error) || !spawn(worker, error))
		return NULL;
	return g_steal_pointer(&worker);
}

void kf_worker_free(kf_worker *worker)
{
	int status;

	if (!worker)
		return;
	kf_close(&worker->channel);
	/* valgrind has its report still to make, and gdb's user decides when to leave. */
	if (worker->options.debugger && worker->process)
		kf_process_wait(worker->process, KF_NEVER, &status, NULL);
	g_clear_handle_id(&worker->source, g_source_remove);
	kf_process_free(worker->process);
	kf_output_free(worker->output);
	g_strfreev(worker->grants);
	g_free(worker);
}

static gboolean free_dismissed(void *worker)
{
	g_queue_remove(&dismissed, worker);
	kf_worker_free(worker);
	return G_SOURCE_REMOVE;
}

void kf_worker_dismiss(kf_worker *worker)
{
	if (worker->options.debugger) {
		kf_worker_free(worker);
		return;
	}
	shutdown(worker->channel, SHUT_WR);
	worker->deadline = kf_deadline_in(DISMISS_MS / 1e3);
	worker->source = g_timeout_add(DISMISS_MS, free_dismissed, worker);
	g_queue_push_tail(&dismissed, worker);
}

void kf_worker_await_dismissed(void)
{
	for (kf_worker *worker; (worker = g_queue_pop_head(&dismissed));) {
		gint64 left = worker->deadline - g_get_monotonic_time();

		poll(&(struct pollfd){ .fd = worker->channel }, 1, MAX(left, 0) / 1000);
		kf_worker_free(worker);
	}
}

bool kf_worker_matches(const kf_worker *worker, const kf_plugin *plugin, const char *const *grants)
{
	return worker->plugin == plugin &&
	       g_strv_equal((const char *const *)worker->grants, grants ? grants : no_grants);
}

static bool channel_has(const kf_worker *worker, short events)
{
	return poll(&(struct pollfd){ .fd = worker->channel, .events = events }, 1, 0) > 0;
}

bool kf_worker_is_ready(const kf_worker *worker)
{
	return !channel_has(worker, POLLIN) && !kf_output_overflowed(worker->output);
}

void kf_worker_begin(kf_worker *worker, double seconds)
{
	worker->seconds = seconds;
	worker->deadline = worker->options.debugger ? KF_NEVER : kf_deadline_in(seconds);
	worker->next_watch = worker->options.debugger ? KF_NEVER : kf_deadline_in(WATCH_SECONDS);
	kf_output_reset(worker->output);
}

void kf_worker_excuse(kf_worker *worker, gint64 since)
{
	if (worker->deadline != KF_NEVER)
		worker->deadline += g_get_monotonic_time() - since;
}

/* What it holds in memory, but for files that it has mapped. */
static size_t memory_mb(const kf_worker *worker)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/statm", kf_process_pid(worker->process));
	g_autofree char *text = NULL;
	size_t resident, shared;

	if (!g_file_get_contents(path, &text, NULL, NULL) ||
	    sscanf(text, "%*u %zu %zu", &resident, &shared) != 2)
		return 0;
	return (resident - shared) * getpagesize() >> 20;
}

static bool check_limits(kf_worker *worker, GError **error)
{
	gint64 now = g_get_monotonic_time();

	if (now >= worker->deadline)
		return kf_fail(error, KF_ERROR_TIMEOUT, "timed out");
	if (now < worker->next_watch)
		return true;
	worker->next_watch = kf_deadline_in(WATCH_SECONDS);
	if (kf_output_overflowed(worker->output))
		return kf_fail(error, KF_ERROR_FAILED, "printed more than %d MiB",
			       KF_OUTPUT_LIMIT >> 20);
	if (memory_mb(worker) > worker->options.memory_mb)
		return kf_fail(error, KF_ERROR_FAILED,
			       "used more than %u MiB of memory (plugins.memory_mb in the config)",
			       worker->options.memory_mb);
	return true;
}

static bool await_message(kf_worker *worker, GError **error)
{
	while (check_limits(worker, error)) {
		if (kf_wait_fd(worker->channel, G_IO_IN, MIN(worker->deadline, worker->next_watch),
			       NULL))
			return true;
		if (!kf_task_check(error))
			break;
	}
	return false;
}

/* FAULT is a broken limit, or the channel's view of what went wrong. */
static char *describe_fault(kf_worker *worker, const GError *fault)
{
	int status;

	if (kf_error_code_of(fault) == KF_ERROR_TIMEOUT)
		return g_strdup_printf("timed out after %g s", worker->seconds);
	if (kf_error_code_of(fault) != KF_ERROR_CRASHED)
		return g_strdup(fault->message);
	if (!channel_has(worker, POLLRDHUP) ||
	    !kf_process_wait(worker->process, kf_deadline_in(EXIT_SECONDS), &status, NULL))
		return g_strdup_printf("broke the protocol: %s", fault->message);

	g_autofree char *end = kf_process_describe_status(status);
	return g_strdup_printf("crashed: it %s", end);
}

static bool explain(kf_worker *worker, const GError *fault, GError **error)
{
	if (!kf_task_check(error))
		return false;

	g_autofree char *what = describe_fault(worker, fault);
	g_autofree char *tail = kf_output_tail(worker->output);
	return kf_fail(error, KF_ERROR_CRASHED, "plugin %s %s%s%s", worker->plugin->name, what,
		       *tail ? ". It last printed:\n" : "", tail);
}

bool kf_worker_send(kf_worker *worker, const json_t *json, GBytes *bytes, GError **error)
{
	g_autoptr(GError) fault = NULL;

	return kf_channel_send(worker->channel, json, bytes, worker->deadline, &fault) ||
	       explain(worker, fault, error);
}

bool kf_worker_receive(kf_worker *worker, kf_message *message, GError **error)
{
	g_autoptr(GError) fault = NULL;

	return (await_message(worker, &fault) &&
		kf_channel_receive(worker->channel, message, worker->deadline, &fault)) ||
	       explain(worker, fault, error);
}
