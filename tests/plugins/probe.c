/* Tries one thing that confinement may forbid, and says what the kernel answered. */
#include <arpa/inet.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <kflow/plugin.h>
#include <linux/capability.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#ifndef NEEDS
#define NEEDS KFLOW_NEEDS_NOTHING
#endif

static int connect_to(const void *address, socklen_t size)
{
	int fd = socket(((const struct sockaddr *)address)->sa_family, SOCK_STREAM, 0);

	return fd < 0 ? fd : connect(fd, (const struct sockaddr *)address, size);
}

static int connect_to_port(const char *port)
{
	struct sockaddr_in address = {
		.sin_family = AF_INET,
		.sin_port = htons(atoi(port)),
		.sin_addr.s_addr = htonl(INADDR_LOOPBACK),
	};

	return connect_to(&address, sizeof(address));
}

static int connect_to_path(const char *path)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };

	snprintf(address.sun_path, sizeof(address.sun_path), "%s", path);
	return connect_to(&address, sizeof(address));
}

static int start_process(void)
{
	pid_t child = fork();

	if (child == 0)
		_exit(0);
	return child < 0 ? -1 : waitpid(child, NULL, 0);
}

static int open_in_engine(const char *name)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/%d/%s", getppid(), name);
	return open(path, O_RDONLY);
}

/* Both get as far as a lesser error where the call itself is allowed. */
static int run_program(const char *missing)
{
	execl(missing, missing, NULL);
	return errno == ENOENT ? 0 : -1;
}

static int read_engine_memory(void)
{
	struct iovec nothing = {};

	return process_vm_readv(getppid(), &nothing, 1, &nothing, 1, 0);
}

static int reset_limit(void)
{
	struct rlimit limit;

	return getrlimit(RLIMIT_NOFILE, &limit) < 0 ? 0 : setrlimit(RLIMIT_NOFILE, &limit);
}

static int map_shared_memory(void)
{
	return mmap(NULL, 4096, PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0) == MAP_FAILED ? -1
											     : 0;
}

static int look_up(const char *variable)
{
	errno = ENOENT;
	return getenv(variable) ? 0 : -1;
}

#define ACT(NAME, EXPRESSION)       \
	if (strcmp(act, NAME) == 0) \
	return EXPRESSION

static int attempt(const char *act, const char *target)
{
	ACT("read", open(target, O_RDONLY));
	ACT("list", opendir(target) ? 0 : -1);
	ACT("write", open(target, O_WRONLY));
	ACT("create", open(target, O_WRONLY | O_CREAT, 0600));
	ACT("empty", open(target, O_RDONLY | O_TRUNC));
	ACT("truncate", truncate(target, 0));
	ACT("remove", unlink(target));
	ACT("chmod", chmod(target, 0600));
	ACT("touch", utimensat(AT_FDCWD, target, NULL, 0));
	ACT("symlink", symlink("elsewhere", target));
	ACT("tcp", connect_to_port(target));
	ACT("unix", connect_to_path(target));
	ACT("fork", start_process());
	ACT("exec", run_program(target));
	ACT("signal", kill(getppid(), 0));
	ACT("signal-thread", (int)syscall(SYS_tgkill, getppid(), getppid(), 0));
	ACT("signal-by-fcntl", fcntl(STDERR_FILENO, F_SETOWN, getppid()));
	ACT("engine-file", open_in_engine(target));
	ACT("engine-memory", read_engine_memory());
	ACT("limit", reset_limit());
	ACT("shared-memory", map_shared_memory());
	ACT("variable", look_up(target));
	ACT("descriptor", fcntl(atoi(target), F_GETFD));
	abort();
}

static const char *outcome(const char *act, const char *target)
{
	return attempt(act, target) < 0 ? strerrorname_np(errno) : "ok";
}

static json_t *probe(kflow_call *call, const json_t *args)
{
	const char *target = kflow_string(args, "Input", kflow_string(args, "Target", ""));

	return json_pack("{s:s}", "Outcome", outcome(kflow_string(args, "Act", ""), target));
}

static json_t *early_outcomes;

/* A test may define EARLY as pairs of an act and its target. */
__attribute__((constructor)) static void probe_early(void)
{
	early_outcomes = json_array();
#ifdef EARLY
	static const char *const pairs[] = { EARLY, NULL };

	for (const char *const *pair = pairs; *pair; pair += 2)
		json_array_append_new(early_outcomes, json_string(outcome(pair[0], pair[1])));
#endif
}

static json_t *tell_facts(kflow_call *call, const json_t *args)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[2];
	json_t *variables = json_array();

	if (syscall(SYS_capget, &header, sets) < 0)
		abort();
	for (char **variable = environ; variable && *variable; variable++)
		json_array_append_new(variables, json_string(*variable));
	return json_pack("{s:O, s:o, s:b, s:s?, s:s?}", "Early", early_outcomes, "Environment",
			 variables, "Capable", sets[0].permitted || sets[1].permitted, "Cache",
			 kflow_cache_folder(call), "Data", kflow_data_folder(call));
}

static const kflow_tool probe_tool = {
	KFLOW_TOOL_INIT,
	.name = "probe",
	.arguments = KFLOW_FIELDS(KFLOW_FIELD("Act", KFLOW_STRING, ""),
				  KFLOW_FIELD("Target", KFLOW_STRING | KFLOW_OPTIONAL, ""),
				  KFLOW_FIELD("Input", KFLOW_PATH | KFLOW_OPTIONAL, "")),
	.results = KFLOW_FIELDS(KFLOW_FIELD("Outcome", KFLOW_STRING, "ok, or the name of errno")),
	.run = probe,
};

static const kflow_tool facts_tool = {
	KFLOW_TOOL_INIT,
	.name = "probe-facts",
	.results = KFLOW_FIELDS(KFLOW_FIELD("Early", KFLOW_STRING | KFLOW_LIST, ""),
				KFLOW_FIELD("Environment", KFLOW_STRING | KFLOW_LIST, ""),
				KFLOW_FIELD("Capable", KFLOW_BOOL, ""),
				KFLOW_FIELD("Cache", KFLOW_STRING | KFLOW_OPTIONAL, ""),
				KFLOW_FIELD("Data", KFLOW_STRING | KFLOW_OPTIONAL, "")),
	.run = tell_facts,
};

KFLOW_PLUGIN(NEEDS, &probe_tool, &facts_tool);
