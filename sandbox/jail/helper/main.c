/*
 * usage: kflow-jail [--overlay POINT UPPER WORK LOWER...]... -- BWRAP ARGUMENT...
 *
 * Mounts the overlays in a namespace of its own, which bubblewrap before 0.11 cannot, and runs
 * bubblewrap there with a seccomp filter. All paths are absolute; UPPER and WORK may be "".
 */
#include <err.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <sys/wait.h>
#include <unistd.h>

#include "filter.h"

#define FILE_SIZE_LIMIT (32ull << 30)

static bool write_setting(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY | O_CLOEXEC);

	return fd >= 0 && write(fd, text, strlen(text)) >= 0 && close(fd) == 0;
}

static bool map_own_id(const char *path, unsigned id)
{
	char line[32];

	snprintf(line, sizeof(line), "%u %u 1", id, id);
	return write_setting(path, line);
}

static void enter_namespaces(void)
{
	unsigned uid = geteuid(), gid = getegid();

	if (unshare(CLONE_NEWNS | CLONE_NEWPID) < 0 &&
	    (unshare(CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWPID) < 0 ||
	     !write_setting("/proc/self/setgroups", "deny") ||
	     !map_own_id("/proc/self/uid_map", uid) || !map_own_id("/proc/self/gid_map", gid)))
		err(1, "cannot make a user namespace");
	if (mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) < 0)
		err(1, "cannot mount in a user namespace");
}

/* Folders go by descriptor: their names may be long, or hold the options' separators. */
static void add_folder(FILE *options, const char *prefix, const char *path)
{
	int fd = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);

	if (fd < 0)
		err(1, "cannot open %s", path);
	fprintf(options, "%s/proc/self/fd/%d", prefix, fd);
}

/* Returns the first argument that it did not use. */
static char **mount_overlay(char **args)
{
	const char *point = args[0], *upper = args[1], *work = args[2];
	char text[4096];
	FILE *options = fmemopen(text, sizeof(text), "w");

	fputs("userxattr,index=off", options);
	/* Without "volatile", unmounting would wait for the whole disk to be synced. */
	if (*upper) {
		add_folder(options, ",volatile,upperdir=", upper);
		add_folder(options, ",workdir=", work);
	}
	add_folder(options, ",lowerdir=", args[3]);
	for (args += 4; *args && **args == '/'; args++)
		add_folder(options, ":", *args);
	fclose(options);
	if (mount("overlay", point, "overlay", MS_NOSUID | MS_NODEV, text) < 0)
		err(1, "cannot mount an overlay");
	return args;
}

/* The jail gets the host's own nodes. Even with no capabilities, root could chmod what it owns. */
static void protect_devices(void)
{
	static const char *const nodes[] = { "/dev/null",   "/dev/zero",    "/dev/full",
					     "/dev/random", "/dev/urandom", "/dev/tty",
					     NULL };
	struct statvfs before;

	for (const char *const *node = nodes; *node; node++) {
		if (statvfs(*node, &before) < 0)
			continue;

		/* These two have the same values for both calls, and may be locked. */
		unsigned long kept = before.f_flag & (ST_NOSUID | ST_NOEXEC);
		if (mount(*node, *node, NULL, MS_BIND, NULL) < 0 ||
		    mount(NULL, *node, NULL, MS_REMOUNT | MS_BIND | MS_RDONLY | kept, NULL) < 0)
			err(1, "cannot protect %s", *node);
	}
}

static void limit_resources(void)
{
	setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 });
	setrlimit(RLIMIT_FSIZE, &(struct rlimit){ FILE_SIZE_LIMIT, FILE_SIZE_LIMIT });
	/* If memory runs out, the build goes first. */
	write_setting("/proc/self/oom_score_adj", "1000");
}

static void run_bubblewrap(char **args)
{
	size_t count = 0;
	char filter[16];

	while (args[count])
		count++;
	if (count == 0)
		errx(2, "there is nothing to run");

	char **argv = calloc(count + 3, sizeof(*argv));
	snprintf(filter, sizeof(filter), "%d", filter_open());
	argv[0] = args[0];
	argv[1] = "--seccomp";
	argv[2] = filter;
	memcpy(argv + 3, args + 1, count * sizeof(*argv));
	execv(argv[0], argv);
	err(1, "cannot run %s", argv[0]);
}

/*
 * This is process 1 of its namespace, so all else dies with it. bubblewrap's --die-with-parent
 * alone misses a parent that is killed while the jail is being set up.
 */
static void run_first_process(char **args, int lifeline)
{
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (poll(&(struct pollfd){ .fd = lifeline }, 1, 0) != 0)
		_exit(1);
	if (mount("proc", "/proc", "proc", MS_NOSUID | MS_NODEV | MS_NOEXEC, NULL) < 0)
		err(1, "cannot mount /proc");
	while (*args && strcmp(*args, "--overlay") == 0)
		args = mount_overlay(args + 1);
	if (geteuid() == 0)
		protect_devices();
	limit_resources();
	run_bubblewrap(args + 1);
}

int main(int argc, char **argv)
{
	pid_t parent = getppid();
	int lifeline[2], status;

	if (argc < 3)
		errx(2, "only kflow runs this program");
	enter_namespaces();
	/* New credentials may have cleared what kflow set. */
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (getppid() != parent || pipe2(lifeline, O_CLOEXEC) < 0)
		_exit(1);

	pid_t child = fork();
	if (child == 0) {
		close(lifeline[1]);
		run_first_process(argv + 1, lifeline[0]);
	}
	if (child < 0 || waitpid(child, &status, 0) < 0)
		err(1, "cannot start a process");
	_exit(WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status));
}
