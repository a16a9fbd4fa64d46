#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "guest.h"

#define TAIL_SIZE 8192
#define REPORT_INTERVAL_MS 250
#define LEFTOVER_TIME_MS 5000 /* what a run leaves behind may be what triggers the bug */

struct command {
	struct kf_run options;
	const char *root, *folder;
	char **env, **argv;

	pid_t pid;
	int output[2];
	struct kf_state state;
	int64_t reported_ms, exited_ms;

	uint64_t output_size;
	char tail[TAIL_SIZE]; /* a ring of what came after the head */
};

static void parse(struct command *command, const struct message *request)
{
	size_t size = request->frame.size - sizeof(command->options);
	char *text = malloc(size);
	char **words = calloc(size + 2, sizeof(*words));
	size_t count = 0;

	if (!text || !words)
		fail("cannot keep the command");
	memcpy(&command->options, request->payload, sizeof(command->options));
	memcpy(text, request->payload + sizeof(command->options), size);

	size_t env_end = 2 + command->options.env_count;
	for (char *word = text; word < text + size; word += strlen(word) + 1) {
		count += count == env_end; /* leaves the NULL that ends the environment */
		words[count++] = word;
	}
	command->root = words[0];
	command->folder = words[1];
	command->env = words + 2;
	command->argv = words + env_end + 1;
}

static int64_t now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static void report(struct command *command)
{
	link_send(KF_STATE, &command->state, sizeof(command->state));
	command->reported_ms = now_ms();
}

/* Shared files belong to the host's user, so the rights over files stay. */
static bool drop_privileges(void)
{
	for (int right = 0; prctl(PR_CAPBSET_READ, right) >= 0; right++)
		if (right != CAP_CHOWN && right != CAP_DAC_OVERRIDE && right != CAP_FOWNER &&
		    prctl(PR_CAPBSET_DROP, right) < 0)
			return false;
	return true;
}

static void execute(const struct command *command)
{
	sigset_t none;

	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	setsid();
	write_setting("/proc/self/oom_score_adj", "0");
	dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
	dup2(command->output[1], STDOUT_FILENO);
	dup2(command->output[1], STDERR_FILENO);
	if (strcmp(command->root, "/") && (chroot(command->root) < 0 || !drop_privileges()))
		return;
	if (chdir(command->folder) < 0)
		return;
	environ = command->env;
	/* execvp() would hand a program of another architecture to a shell, and hide the cause. */
	(strchr(command->argv[0], '/') ? execv : execvp)(command->argv[0], command->argv);
}

static const char *hint(const char *program, int cause)
{
	if (cause == ENOEXEC)
		return " (is it for this architecture? A 32-bit one needs IA32_EMULATION or COMPAT)";
	if (cause == ENOENT && exists(program))
		return " (its loader or interpreter is missing: link it with -static)";
	return "";
}

/* Returns 0, or the errno that kept it from starting. */
static int spawn(struct command *command)
{
	int verdict[2], cause = 0;

	if (pipe2(verdict, O_CLOEXEC) < 0)
		return errno;
	command->pid = fork();
	if (command->pid == 0) {
		execute(command);
		write_all(verdict[1], &errno, sizeof(errno));
		_exit(127);
	}
	if (command->pid < 0)
		cause = errno;
	close(verdict[1]);
	if (read(verdict[0], &cause, sizeof(cause)) < 0)
		cause = errno;
	close(verdict[0]);
	return cause;
}

static void start_first(struct command *command)
{
	/* Said beforehand, since the kernel may not live to say it afterwards. */
	command->state.started = 1;
	report(command);

	int cause = spawn(command);
	if (!cause)
		return;

	const char *advice = chdir(command->folder) ? "" : hint(command->argv[0], cause);
	errno = cause;
	fail(KF_CANNOT_RUN "%s%s", command->argv[0], advice);
}

void end_other_processes(void)
{
	if (getpid() == 1)
		kill(-1, SIGKILL);
}

/* A run may have used up what the next one needs, so a failure is tried again later. */
static void start_again(struct command *command)
{
	end_other_processes();
	if (spawn(command)) {
		command->pid = 0;
		return;
	}
	command->state.started++;
	if (now_ms() - command->reported_ms >= REPORT_INTERVAL_MS)
		report(command);
}

static bool forward_output(struct command *command)
{
	static char chunk[65536];
	ssize_t count = read(command->output[0], chunk, sizeof(chunk));
	uint64_t head = command->options.output_head;

	if (count <= 0)
		return false;

	size_t sent =
		command->output_size < head ? MIN((size_t)count, head - command->output_size) : 0;
	if (sent)
		link_send(KF_OUTPUT, chunk, sent);
	for (ssize_t i = MAX((ssize_t)sent, count - TAIL_SIZE); i < count; i++)
		command->tail[(command->output_size + i - head) % TAIL_SIZE] = chunk[i];
	command->output_size += count;
	return true;
}

static void send_tail(const struct command *command)
{
	if (command->output_size <= command->options.output_head)
		return;

	uint64_t rest = command->output_size - command->options.output_head;
	size_t seam = rest % TAIL_SIZE;
	if (rest > TAIL_SIZE) {
		char gap[64];

		link_send(KF_OUTPUT, gap,
			  snprintf(gap, sizeof(gap), "\n[... %llu bytes left out ...]\n",
				   (unsigned long long)rest - TAIL_SIZE));
	}
	if (rest >= TAIL_SIZE)
		link_send(KF_OUTPUT, command->tail + seam, TAIL_SIZE - seam);
	link_send(KF_OUTPUT, command->tail, seam);
}

/* Returns whether any process is left. */
static bool reap(struct command *command)
{
	int status;
	pid_t pid;

	while ((pid = waitpid(-1, &status, WNOHANG | __WALL)) > 0) {
		if (pid != command->pid)
			continue;
		command->pid = 0;
		command->exited_ms = now_ms();
		command->state.finished++;
		command->state.status = status;
		if (!command->options.repeat)
			report(command);
	}
	return pid == 0;
}

static void wake(int signal)
{
	(void)signal;
}

/* A minimal kernel has neither signalfd nor epoll. */
static void watch_children(void)
{
	sigset_t children;

	sigemptyset(&children);
	sigaddset(&children, SIGCHLD);
	sigprocmask(SIG_BLOCK, &children, NULL);
	signal(SIGCHLD, wake);
}

static void follow(struct command *command)
{
	const struct timespec retry = { .tv_sec = 1 };
	sigset_t none;

	sigemptyset(&none);
	for (;;) {
		struct pollfd fds[] = { { link_fd(), POLLIN, 0 },
					{ command->output[0], POLLIN, 0 } };

		ppoll(fds, ARRAY_SIZE(fds), &retry, &none);
		if (fds[1].revents)
			forward_output(command);

		bool has_leftovers = reap(command);
		if (fds[0].revents && link_receive()->frame.type == KF_STOP)
			return;
		if (!command->pid && command->options.repeat &&
		    (!has_leftovers || now_ms() - command->exited_ms >= LEFTOVER_TIME_MS))
			start_again(command);
	}
}

void run_command(struct message *request)
{
	static struct command command;

	parse(&command, request);
	if (pipe2(command.output, O_CLOEXEC) < 0)
		fail("cannot make a pipe");
	fcntl(command.output[0], F_SETFL, O_NONBLOCK);
	watch_children();
	/* The host takes silence for a hang, however many busy processes the command has. */
	sched_setscheduler(0, SCHED_FIFO | SCHED_RESET_ON_FORK, &(struct sched_param){ 1 });

	start_first(&command);
	follow(&command);

	forward_output(&command);
	send_tail(&command);
	command.state.final = true;
	report(&command);
}
