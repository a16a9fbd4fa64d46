/* Which system calls a worker can make: enough to compute, with threads, on the files it has. */
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "plugin/worker/confine.h"

#define S(NAME) SCMP_SYS(NAME)

/* clang-format off */
static const int allowed[] = {
	/* Descriptors. There is no socket to send on but the channel. */
	S(read), S(write), S(readv), S(writev), S(pread64), S(pwrite64), S(preadv), S(pwritev),
	S(sendmsg), S(lseek), S(close), S(dup), S(dup2), S(dup3), S(pipe), S(pipe2), S(eventfd2),
	S(poll), S(ppoll), S(select), S(pselect6), S(fsync), S(fdatasync), S(ftruncate), S(flock),
	S(fadvise64), S(readahead), S(getdents64), S(copy_file_range), S(sendfile),
	/* Paths, which Landlock checks. */
	S(stat), S(lstat), S(fstat), S(newfstatat), S(statx), S(statfs), S(fstatfs), S(access),
	S(faccessat), S(faccessat2), S(readlink), S(readlinkat), S(getcwd), S(chdir), S(fchdir),
	S(mkdir), S(mkdirat), S(rmdir), S(unlink), S(unlinkat), S(rename), S(renameat),
	S(renameat2), S(link), S(linkat), S(creat), S(umask),
	/* Memory. */
	S(brk), S(munmap), S(mremap), S(mprotect), S(madvise), S(msync), S(mincore), S(membarrier),
	/* Threads and signals. */
	S(futex), S(set_robust_list), S(rseq), S(sched_yield), S(sched_getaffinity), S(getcpu),
	S(exit), S(exit_group), S(rt_sigaction), S(rt_sigprocmask), S(rt_sigreturn),
	S(sigaltstack), S(restart_syscall), S(pause), S(rt_sigtimedwait), S(alarm), S(setitimer),
	/* Facts. */
	S(clock_gettime), S(clock_getres), S(gettimeofday), S(time), S(nanosleep),
	S(clock_nanosleep), S(getpid), S(getppid), S(gettid), S(getuid), S(geteuid), S(getgid),
	S(getegid), S(getrandom), S(getrlimit), S(getrusage), S(times), S(sysinfo), S(uname),
	S(capget),
};

/*
 * The rest fail with ENOSYS, which makes libraries fall back on older calls, as from clone3() to
 * clone(). These have no fallback, and their error should tell the author what is wrong.
 */
static const int refused[] = {
	S(socket), S(socketpair), S(connect), S(execve), S(execveat), S(fork), S(vfork), S(ptrace),
	S(process_vm_readv), S(process_vm_writev), S(truncate), S(chmod), S(fchmod), S(fchmodat),
	S(chown), S(fchown), S(fchownat), S(utimensat), S(symlink), S(symlinkat),
};

/* Not those that make the kernel signal another process. */
static const int fcntl_commands[] = {
	F_DUPFD, F_DUPFD_CLOEXEC, F_GETFD, F_SETFD, F_GETFL, F_SETFL, F_GETLK, F_SETLK, F_SETLKW,
	F_OFD_GETLK, F_OFD_SETLK, F_OFD_SETLKW,
};
/* clang-format on */

typedef struct {
	scmp_filter_ctx context;
	int error; /* of the first rule that failed */
} filter;

static void add(filter *rules, uint32_t action, int call, const struct scmp_arg_cmp *condition)
{
	if (!rules->error)
		rules->error = -seccomp_rule_add_array(rules->context, action, call,
						       condition != NULL, condition);
}

/* Allows CALL if the bits MASK of its argument number INDEX equal VALUE. */
static void allow_if(filter *rules, int call, unsigned index, uint64_t mask, uint64_t value)
{
	add(rules, SCMP_ACT_ALLOW, call, &SCMP_CMP(index, SCMP_CMP_MASKED_EQ, mask, value));
}

/* Allows CALL if its argument number INDEX equals VALUE, and refuses it if not. */
static void allow_only_if(filter *rules, int call, unsigned index, uint64_t value)
{
	add(rules, SCMP_ACT_ALLOW, call, &SCMP_CMP(index, SCMP_CMP_EQ, value, 0));
	add(rules, SCMP_ACT_ERRNO(EPERM), call, &SCMP_CMP(index, SCMP_CMP_NE, value, 0));
}

/* Before its ABI 3, Landlock lets O_RDONLY | O_TRUNC empty a file that may only be read. */
static void allow_opening(filter *rules, int call, unsigned flags)
{
	allow_if(rules, call, flags, O_TRUNC, 0);
	allow_if(rules, call, flags, O_ACCMODE, O_WRONLY);
	allow_if(rules, call, flags, O_ACCMODE, O_RDWR);
}

static void add_conditions(filter *rules)
{
	allow_opening(rules, S(open), 1);
	allow_opening(rules, S(openat), 2);
	for (size_t i = 0; i < G_N_ELEMENTS(fcntl_commands); i++)
		allow_if(rules, S(fcntl), 1, UINT32_MAX, fcntl_commands[i]);
	add(rules, SCMP_ACT_ERRNO(ENOTTY), S(ioctl), NULL);
	/* It could fill the disk in one call. Given this error, glibc writes instead. */
	add(rules, SCMP_ACT_ERRNO(EOPNOTSUPP), S(fallocate), NULL);

	/* Shared anonymous memory and stacks would escape the memory limit. */
	allow_if(rules, S(mmap), 3, MAP_ANONYMOUS | MAP_GROWSDOWN, 0);
	allow_if(rules, S(mmap), 3, MAP_SHARED | MAP_GROWSDOWN, 0);

	allow_if(rules, S(clone), 0, CLONE_THREAD, CLONE_THREAD);
	add(rules, SCMP_ACT_ERRNO(EPERM), S(clone), &SCMP_A0(SCMP_CMP_MASKED_EQ, CLONE_THREAD, 0));
	allow_only_if(rules, S(kill), 0, getpid());
	allow_only_if(rules, S(tgkill), 0, getpid());
	allow_only_if(rules, S(prlimit64), 2, 0);
	allow_if(rules, S(prctl), 0, UINT32_MAX, PR_SET_NAME);
	allow_if(rules, S(prctl), 0, UINT32_MAX, PR_GET_NAME);
}

bool kf_confine_system_calls(GError **error)
{
	filter rules = { .context = seccomp_init(SCMP_ACT_ERRNO(ENOSYS)) };

	if (!rules.context)
		return kf_fail(error, KF_ERROR_FAILED, "this kernel has no seccomp filters");
	for (size_t i = 0; i < G_N_ELEMENTS(allowed); i++)
		add(&rules, SCMP_ACT_ALLOW, allowed[i], NULL);
	for (size_t i = 0; i < G_N_ELEMENTS(refused); i++)
		add(&rules, SCMP_ACT_ERRNO(EPERM), refused[i], NULL);
	add_conditions(&rules);

	if (!rules.error)
		rules.error = -seccomp_load(rules.context);
	seccomp_release(rules.context);
	errno = rules.error;
	return !rules.error || kf_fail_errno(error, "cannot load the system call filter");
}
