#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "sandbox/vm/helper/helper.h"
#include "sandbox/vm/pool.h"

/* A socket's path has 107 bytes, and libvirt's own take up to 70 of them. */
#define TEMPORARY_PARENT_LIMIT 20

#define LOCK_TRIES 200
#define LOCK_PAUSE_US 10000

/* libvirt detaches QEMU, which makes it a child of the nearest subreaper. */
static void kill_descendants(void)
{
	g_autofree char *list = g_strdup_printf("/proc/self/task/%d/children", getpid());

	do {
		g_autofree char *text = NULL;

		if (!g_file_get_contents(list, &text, NULL, NULL))
			return;

		g_auto(GStrv) children = g_strsplit(g_strstrip(text), " ", -1);
		for (char **child = children; *child; child++)
			kill(atoi(*child), SIGKILL);
	} while (wait(NULL) > 0);
}

/* Reaps at once, since libvirt takes a zombie for a QEMU that will not end. */
static bool reap(pid_t worker)
{
	bool worker_ended = false;

	for (pid_t pid; (pid = waitpid(-1, NULL, WNOHANG)) > 0;)
		worker_ended |= pid == worker;
	return worker_ended;
}

static void await_end(const sigset_t *signals, pid_t worker)
{
	for (;;) {
		int signal = sigwaitinfo(signals, NULL);

		if (signal == SIGCHLD && reap(worker))
			return;
		if (signal == SIGTERM) {
			kill(worker, SIGKILL);
			return;
		}
	}
}

/* libvirt syncs its state there several times for each start, which costs nothing in memory. */
static kf_scratch *make_temporary_folder(GError **error)
{
	const char *parent = g_get_tmp_dir();

	if (!g_getenv("TMPDIR") && access("/dev/shm", W_OK) == 0)
		parent = "/dev/shm";
	return kf_scratch_new(strlen(parent) <= TEMPORARY_PARENT_LIMIT ? parent : "/tmp", error);
}

/*
 * A killed kflow holds its lock until its last thread is gone, which can be after we hear of it.
 * One that lives ends us when the channel closes.
 */
static void remove_once_abandoned(const char *session)
{
	for (int tries = 0; tries < LOCK_TRIES && access(session, F_OK) == 0; tries++) {
		if (tries)
			g_usleep(LOCK_PAUSE_US);
		kf_scratch_remove_if_abandoned(session);
	}
}

kf_scratch *kf_keeper_start(const char *session, GError **error)
{
	pid_t keeper = getpid();
	sigset_t signals, before;

	sigemptyset(&signals);
	sigaddset(&signals, SIGTERM);
	sigaddset(&signals, SIGCHLD);
	sigprocmask(SIG_BLOCK, &signals, &before);
	prctl(PR_SET_PDEATHSIG, SIGTERM);
	prctl(PR_SET_CHILD_SUBREAPER, 1);

	kf_scratch *temporary = make_temporary_folder(error);
	if (!temporary)
		return NULL;

	pid_t worker = fork();
	if (worker == 0) {
		sigprocmask(SIG_SETMASK, &before, NULL);
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		if (getppid() != keeper)
			_exit(1);
		return temporary;
	}
	if (worker > 0)
		await_end(&signals, worker);
	kill_descendants();
	kf_scratch_free(temporary);
	close(KF_VM_CHANNEL);
	remove_once_abandoned(session);
	_exit(0);
}
