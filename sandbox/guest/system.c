#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/loop.h>
#include <linux/magic.h>
#include <net/if.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "guest.h"

#define LOOP_DEVICES 16

struct file_system {
	const char *type, *target, *options;
};

static const struct file_system basics[] = {
	{ "proc", "/proc", NULL },
	{ "sysfs", "/sys", NULL },
	{ "devtmpfs", "/dev", NULL },
};

/*
 * No cgroup controller is bound. A controller serves one hierarchy only, and reproducers mount
 * theirs in groups of their own choice, which would fail.
 */
static const struct file_system extras[] = {
	{ "devpts", "/dev/pts", "ptmxmode=666" },
	{ "tmpfs", "/dev/shm", NULL },
	{ "mqueue", "/dev/mqueue", NULL },
	{ "hugetlbfs", "/dev/hugepages", NULL },
	{ "tmpfs", "/run", "mode=755" },
	{ "debugfs", "/sys/kernel/debug", NULL },
	{ "tracefs", "/sys/kernel/tracing", NULL },
	{ "configfs", "/sys/kernel/config", NULL },
	{ "securityfs", "/sys/kernel/security", NULL },
	{ "selinuxfs", "/sys/fs/selinux", NULL },
	{ "smackfs", "/sys/fs/smackfs", NULL },
	{ "bpf", "/sys/fs/bpf", NULL },
	{ "fusectl", "/sys/fs/fuse/connections", NULL },
	{ "binfmt_misc", "/proc/sys/fs/binfmt_misc", NULL },
	{ "cgroup2", "/sys/fs/cgroup", NULL },
	{ "cgroup", "/dev/cgroup", "none,name=kflow" },
};

struct device {
	const char *path;
	unsigned major, minor;
};

static const struct device plain_devices[] = {
	{ "/dev/null", 1, 3 },   { "/dev/zero", 1, 5 },    { "/dev/full", 1, 7 },
	{ "/dev/random", 1, 8 }, { "/dev/urandom", 1, 9 }, { "/dev/tty", 5, 0 },
};

/* For a kernel without devtmpfs. */
static const struct device system_devices[] = {
	{ "/dev/kmsg", 1, 11 },
	{ "/dev/ttyS1", 4, 65 },
	{ "/dev/ptmx", 5, 2 },
};

static const struct {
	const char *target, *path;
} links[] = {
	{ "/proc/self/fd", "/dev/fd" },
	{ "/proc/self/fd/0", "/dev/stdin" },
	{ "/proc/self/fd/1", "/dev/stdout" },
	{ "/proc/self/fd/2", "/dev/stderr" },
};

static bool is_mount_point(const char *path)
{
	char above[128];
	struct stat inner, outer;

	snprintf(above, sizeof(above), "%s/..", path);
	return stat(path, &inner) == 0 && stat(above, &outer) == 0 && inner.st_dev != outer.st_dev;
}

/* What the kernel lacks is left out, and what an image's init has mounted is left alone. */
static void mount_all(const struct file_system *all, size_t count)
{
	for (const struct file_system *fs = all; fs < all + count; fs++) {
		mkdir(fs->target, 0755);
		if (!is_mount_point(fs->target))
			mount(fs->type, fs->target, fs->type, 0, fs->options);
	}
}

static const char *below(const char *root, const char *path)
{
	static char joined[PATH_MAX];

	snprintf(joined, sizeof(joined), "%s%s", root, path);
	return joined;
}

static void make_devices(const char *root, const struct device *all, size_t count)
{
	umask(0);
	for (const struct device *device = all; device < all + count; device++)
		mknod(below(root, device->path), S_IFCHR | 0666,
		      makedev(device->major, device->minor));
	umask(022);
}

void make_plain_devices(const char *root)
{
	make_folders(below(root, "/dev/shm"));
	make_devices(root, plain_devices, ARRAY_SIZE(plain_devices));
	for (size_t i = 0; i < ARRAY_SIZE(links); i++)
		if (symlink(links[i].target, below(root, links[i].path)) < 0 && errno != EEXIST)
			perror(links[i].path);
}

void mount_basics(void)
{
	mount_all(basics, ARRAY_SIZE(basics));
	make_plain_devices("");
	make_devices("", system_devices, ARRAY_SIZE(system_devices));
}

void load_modules(void)
{
	for (int i = 0;; i++) {
		char path[64];

		snprintf(path, sizeof(path), KF_GUEST_MODULES "/%d", i);
		int fd = open(path, O_RDONLY | O_CLOEXEC);
		if (fd < 0)
			return;
		/* A driver with no device says ENODEV. */
		if (syscall(SYS_finit_module, fd, "", 0) < 0 && errno != ENODEV && errno != EEXIST)
			fprintf(stderr, "kflow: cannot load module %d: %m\n", i);
		close(fd);
		unlink(path);
	}
}

static void add_loop_devices(void)
{
	int control = open("/dev/loop-control", O_RDWR | O_CLOEXEC);

	if (control < 0)
		return;
	for (int i = 0; i < LOOP_DEVICES; i++)
		ioctl(control, LOOP_CTL_ADD, i);
	close(control);
}

static void raise_loopback(void)
{
	struct ifreq request = { .ifr_name = "lo", .ifr_flags = IFF_UP | IFF_LOOPBACK };
	int fd = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);

	if (fd < 0)
		return;
	ioctl(fd, SIOCSIFFLAGS, &request);
	close(fd);
}

/* With "root=" on the command line, as syzbot's configs have it, the initramfs is a bare ramfs. */
static void make_work_folder(const char *path)
{
	struct statfs fs;

	make_folders(path);
	if (statfs(path, &fs) == 0 && fs.f_type == RAMFS_MAGIC)
		mount("tmpfs", path, "tmpfs", 0, NULL);
}

void furnish_system(void)
{
	mount_all(extras, ARRAY_SIZE(extras));
	make_work_folder(KF_GUEST_FOLDER);
	make_work_folder("/tmp");
	chmod("/tmp", 01777);
	add_loop_devices();
	raise_loopback();
	/* An image may have quietened the console, which is where crashes are seen. */
	write_setting("/proc/sys/kernel/printk", "7");
	write_setting("/proc/sys/kernel/kptr_restrict", "0");
}
