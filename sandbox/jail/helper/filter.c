/*
 * A tree's scripts may be anything, so this denies rather than allows: what reaches past the
 * namespaces, and the parts of the kernel that no build needs and most escapes do.
 */
#include "filter.h"

#include <err.h>
#include <errno.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#define SOCKET_TYPE_MASK 0xf

/* clang-format off */
static const char *const denied[] = {
	/* A socket in a shared folder, and vsock, are in no network namespace. */
	"socket",
	/* The user's keyrings are in none either. */
	"add_key", "keyctl", "request_key",
	/* io_uring makes calls that this filter would not see. */
	"io_uring_setup", "io_uring_enter", "io_uring_register",
	"unshare", "setns", "chroot", "pivot_root", "mount", "umount2", "mount_setattr",
	"move_mount", "open_tree", "fsopen", "fsconfig", "fsmount", "fspick", "open_by_handle_at",
	"ptrace", "process_vm_readv", "process_vm_writev", "pidfd_getfd",
	"bpf", "perf_event_open", "userfaultfd", "fanotify_init", "modify_ldt", "syslog",
	"init_module", "finit_module", "delete_module", "kexec_load", "kexec_file_load",
	"acct", "quotactl", "swapon", "swapoff", "reboot", "iopl", "ioperm", "uselib",
	NULL,
};
/* clang-format on */

static void check(int result)
{
	errno = -result;
	if (result < 0)
		err(1, "cannot make the seccomp filter");
}

static void add_rules(scmp_filter_ctx filter)
{
	const uint32_t deny = SCMP_ACT_ERRNO(EPERM);

	for (const char *const *name = denied; *name; name++)
		check(seccomp_rule_add(filter, deny, seccomp_syscall_resolve_name(*name), 0));

	/* clone3() hides its flags in memory. Told that there is none, libc calls clone(). */
	check(seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), SCMP_SYS(clone3), 0));
	check(seccomp_rule_add(filter, deny, SCMP_SYS(clone), 1,
			       SCMP_A0(SCMP_CMP_MASKED_EQ, CLONE_NEWUSER, CLONE_NEWUSER)));
	/* One end of a datagram pair could still send to any address. The mask covers SOCK_RAW. */
	check(seccomp_rule_add(filter, deny, SCMP_SYS(socketpair), 1,
			       SCMP_A1(SCMP_CMP_MASKED_EQ, SOCKET_TYPE_MASK & ~1, SOCK_DGRAM)));
}

int filter_open(void)
{
	scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
	int fd = memfd_create("filter", 0);

	if (!filter || fd < 0)
		err(1, "cannot make the seccomp filter");
	add_rules(filter);
	check(seccomp_export_bpf(filter, fd));
	seccomp_release(filter);
	lseek(fd, 0, SEEK_SET);
	return fd;
}
