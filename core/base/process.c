#include "base/process.h"

#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "base/util.h"

#define STANDARD_FDS 3

struct kf_process {
	GPid pid;
	int pidfd;
	bool reaped;
	int status;
};

static void tie_to_parent(void *parent)
{
	setsid();
	signal(SIGPIPE, SIG_DFL);
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (getppid() != GPOINTER_TO_INT(parent))
		_exit(1);
}

static GSpawnFlags spawn_flags(const int *fds)
{
	return G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_SEARCH_PATH | G_SPAWN_CLOEXEC_PIPES |
	       (fds[STDOUT_FILENO] < 0 ? G_SPAWN_STDOUT_TO_DEV_NULL : 0) |
	       (fds[STDERR_FILENO] < 0 ? G_SPAWN_STDERR_TO_DEV_NULL : 0);
}

kf_process *kf_process_start(const kf_process_options *options, GError **error)
{
	static const char *const no_env[] = { NULL };
	const int *fds = options->fds;
	size_t extra_count = options->fd_count - STANDARD_FDS;
	g_autofree int *targets = g_new(int, extra_count);
	GPid pid;

	for (size_t i = 0; i < extra_count; i++)
		targets[i] = STANDARD_FDS + i;
	if (!g_spawn_async_with_pipes_and_fds(
		    options->folder ? options->folder : "/", options->argv,
		    options->env ? options->env : no_env, spawn_flags(fds), tie_to_parent,
		    GINT_TO_POINTER(getpid()), fds[0], fds[1], fds[2], fds + STANDARD_FDS, targets,
		    extra_count, &pid, NULL, NULL, NULL, error))
		return NULL;

	g_autoptr(kf_process) process = g_new0(kf_process, 1);
	process->pid = pid;
	process->pidfd = syscall(SYS_pidfd_open, pid, 0);
	if (process->pidfd < 0) {
		kf_fail_errno(error, "cannot watch %s", options->argv[0]);
		return NULL;
	}
	return g_steal_pointer(&process);
}

GPid kf_process_pid(const kf_process *process)
{
	return process->pid;
}

static void reap(kf_process *process)
{
	if (process->reaped)
		return;
	/* Until it is reaped, its id cannot name another process group. */
	kill(-process->pid, SIGKILL);
	TEMP_FAILURE_RETRY(waitpid(process->pid, &process->status, 0));
	process->reaped = true;
}

bool kf_process_wait(kf_process *process, gint64 deadline, int *status, GError **error)
{
	if (!process->reaped && !kf_wait_fd(process->pidfd, G_IO_IN, deadline, error))
		return false;
	reap(process);
	*status = process->status;
	return true;
}

void kf_process_free(kf_process *process)
{
	if (!process)
		return;
	reap(process);
	kf_close(&process->pidfd);
	g_free(process);
}

char *kf_process_describe_status(int status)
{
	if (!WIFSIGNALED(status))
		return g_strdup_printf("exited with status %d", WEXITSTATUS(status));

	const char *name = sigabbrev_np(WTERMSIG(status));
	return name ? g_strdup_printf("was killed by SIG%s", name)
		    : g_strdup_printf("was killed by signal %d", WTERMSIG(status));
}

static char *text_in(int fd)
{
	g_autoptr(GMappedFile) file = g_mapped_file_new_from_fd(fd, FALSE, NULL);
	const char *text = file ? g_mapped_file_get_contents(file) : NULL;

	return text ? g_strndup(text, g_mapped_file_get_length(file)) : g_strdup("");
}

char *kf_process_output(const char *const *argv, char **env, GError **error)
{
	kf_autoclose int out = memfd_create("stdout", MFD_CLOEXEC);
	kf_autoclose int err = memfd_create("stderr", MFD_CLOEXEC);
	const int fds[] = { -1, out, err };
	const kf_process_options options = { argv, (const char *const *)env, ".", fds,
					     G_N_ELEMENTS(fds) };
	g_autoptr(kf_process) process = kf_process_start(&options, error);
	int status;

	if (!process || !kf_process_wait(process, KF_NEVER, &status, error))
		return NULL;
	if (status == 0)
		return text_in(out);

	g_autofree char *end = kf_process_describe_status(status);
	g_autofree char *complaint = text_in(err);
	kf_fail(error, KF_ERROR_FAILED, "%s %s: %s", argv[0], end, g_strstrip(complaint));
	return NULL;
}
