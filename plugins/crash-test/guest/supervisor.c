/*
 * Runs a reproducer inside a VM: supervisor PROGRAM SECONDS PATIENCE wary|trusting
 *
 * It starts PROGRAM again whenever that and all its children have ended, but not in the last
 * quarter of SECONDS, when timers that each run would put off get to fire. Then it kills all
 * processes. One that is left after PATIENCE seconds is stuck in the kernel, whether or not the
 * kernel says so. lib/attempt reads the first and last lines of output.
 */
#undef _GNU_SOURCE
#define _GNU_SOURCE
#include <fcntl.h>
#include <glob.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <termios.h>
#include <time.h>
#include <unistd.h>

#define DISCIPLINE_NULL 27 /* N_NULL, which refuses to read and write */

static sigset_t child_signal;
static pid_t first_run;
static int first_status = -1;

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

/* Writes to each file that matches, and returns whether any took it. A kernel may have none. */
static bool put(const char *pattern, char value)
{
	glob_t found = { 0 };
	bool taken = false;

	glob(pattern, 0, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++) {
		int fd = open(found.gl_pathv[i], O_WRONLY);

		if (write(fd, &value, 1) < 0)
			perror(found.gl_pathv[i]);
		else
			taken = true;
		close(fd);
	}
	globfree(&found);
	return taken;
}

/* The kernel's own messages do not pass through the terminal. Closing it would undo this. */
static void mute_console(void)
{
	int fd = open("/dev/console", O_RDWR | O_NOCTTY | O_CLOEXEC);
	struct termios mode;

	/* A raw one is kflow's link to the host, in a VM that has no other. */
	if (tcgetattr(fd, &mode) == 0 && (mode.c_oflag & OPOST))
		ioctl(fd, TIOCSETD, &(int){ DISCIPLINE_NULL });
}

/* Returns 0 or an errno. */
static int start(char *program, pid_t *pid)
{
	posix_spawnattr_t attributes;

	posix_spawnattr_init(&attributes);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK);
	return posix_spawn(pid, program, NULL, &attributes, (char *[]){ program, NULL }, environ);
}

static bool all_end_by(double deadline)
{
	for (;;) {
		int status;
		pid_t pid = waitpid(-1, &status, WNOHANG | __WALL);

		if (pid < 0)
			return true;
		if (pid == first_run && first_status < 0)
			first_status =
				WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
		if (now() >= deadline)
			return false;
		if (!pid)
			sigtimedwait(&child_signal, NULL, &(struct timespec){ .tv_sec = 1 });
	}
}

/* Orphans become children of this process, so doing it again reaches the next generation. */
static void kill_children(void)
{
	glob_t found = { 0 };

	glob("/proc/[0-9]*", 0, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++) {
		pid_t pid = (pid_t)strtol(found.gl_pathv[i] + strlen("/proc/"), NULL, 10);
		siginfo_t unused;

		if (waitid(P_PID, pid, &unused, WEXITED | WNOHANG | WNOWAIT | __WALL) < 0)
			continue;
		kill(-pid, SIGKILL);
		kill(pid, SIGKILL);
	}
	globfree(&found);
}

static bool kill_all(int patience)
{
	for (int second = 0; second < patience; second++) {
		/* Beside an image's init, kflow's own program may be an ordinary process. */
		if (getppid() == 1)
			kill(-1, SIGKILL);
		else
			kill_children();
		if (all_end_by(now() + 1))
			return true;
		/* A program that serves its own FUSE mount can wait for itself. That is no bug. */
		put("/sys/fs/fuse/connections/*/abort", '1');
	}
	put("/proc/sysrq-trigger", '8');
	put("/proc/sysrq-trigger", 'w');
	return false;
}

static int finish(const char *outcome, unsigned runs, int status)
{
	printf("\nsupervisor: %s, runs %u, status %d\n", outcome, runs, status);
	return 0;
}

int main(int argc, char **argv)
{
	if (argc != 5)
		return 2;

	sigaddset(&child_signal, SIGCHLD);
	sigprocmask(SIG_BLOCK, &child_signal, NULL);
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	sched_setscheduler(0, SCHED_FIFO | SCHED_RESET_ON_FORK, &(struct sched_param){ 1 });
	/* A looping program would bury the first report. A warning at boot has done no harm. */
	bool warnings_are_fatal = put("/sys/module/kernel/parameters/panic_on_warn", '1');

	if (strcmp(argv[4], "wary") == 0) {
		mute_console();
		if (warnings_are_fatal)
			dprintf(STDOUT_FILENO, "supervisor: warnings are fatal\n");
	}

	int cause = start(argv[1], &first_run);
	if (cause) {
		printf("%s: %s", argv[1], strerror(cause));
		return finish("not-started", 0, -1);
	}

	double seconds = strtod(argv[2], NULL), end = now() + seconds;
	unsigned runs = 1;

	while (all_end_by(end) && now() < end) {
		if (now() < end - seconds / 4 && start(argv[1], NULL) == 0)
			runs++;
		else
			sleep(1);
	}

	int status = first_status;
	return finish(kill_all((int)strtol(argv[3], NULL, 10)) ? "ran" : "stuck", runs, status);
}
