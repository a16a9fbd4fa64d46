#include <errno.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "guest.h"

#define DISK "/dev/vda"
#define NEW_ROOT "/kflow/root"
#define INIT "/sbin/init"
#define PARTITIONS 15

#define SAMPLE_MS 100
#define SAMPLES_AT_REST 20
#define SAMPLES_AT_MOST 900 /* less than the silence after which the host gives up */

static bool mount_if_root(const char *device, const char *type)
{
	if (mount(device, NEW_ROOT, type, MS_SILENT, NULL) < 0)
		return false;
	if (exists(NEW_ROOT "/etc"))
		return true;
	umount(NEW_ROOT);
	return false;
}

static bool try_device(const char *device)
{
	if (!exists(device))
		return false;
	/* The kernel lists ext3 and ext2 first, and they complain of an ext4 on the console. */
	if (mount_if_root(device, "ext4"))
		return true;

	FILE *types = fopen("/proc/filesystems", "re");
	char line[64], type[64];
	bool mounted = false;

	while (types && !mounted && fgets(line, sizeof(line), types))
		mounted = line[0] == '\t' && sscanf(line, "%63s", type) == 1 &&
			  mount_if_root(device, type);
	if (types)
		fclose(types);
	return mounted;
}

static bool mount_root(void)
{
	for (int i = 1; i <= PARTITIONS; i++) {
		char device[32];

		snprintf(device, sizeof(device), DISK "%d", i);
		if (try_device(device))
			return true;
	}
	return try_device(DISK);
}

void enter_image(void)
{
	if (!await_path(DISK, 5))
		fail("the kernel sees no disk; it needs VIRTIO_BLK, DEVTMPFS, and VIRTIO_PCI (amd64) or VIRTIO_MMIO (arm64)");
	make_folders(NEW_ROOT);
	if (!mount_root()) {
		errno = EMEDIUMTYPE;
		fail("the image has no file system with /etc that this kernel can mount");
	}
	if (chdir(NEW_ROOT) < 0 || mount(".", "/", NULL, MS_MOVE, NULL) < 0 || chroot(".") < 0)
		fail("cannot enter the image");
	mount_basics();
}

/* Every kind of init is done when it starts no more processes and they all sleep. */
static void await_rest(void)
{
	int rested = 0, newest_before = 0;

	for (int i = 0; i < SAMPLES_AT_MOST && rested < SAMPLES_AT_REST; i++) {
		FILE *load = fopen("/proc/loadavg", "re");
		int running = 0, newest = 0;

		if (load && fscanf(load, "%*s %*s %*s %d/%*d %d", &running, &newest) != 2)
			running = 0;
		if (load)
			fclose(load);
		if (newest != newest_before)
			rested = 0;
		else if (running <= 1)
			rested++;
		newest_before = newest;
		sleep_ms(SAMPLE_MS);
	}
}

/* Only a process 1 survives a command's kill(-1), and can clear up after it with its own. */
static void become_first_process(void)
{
	if (unshare(CLONE_NEWPID | CLONE_NEWNS) < 0)
		return;
	if (fork() > 0) {
		wait(NULL);
		_exit(0);
	}
	mount(NULL, "/", NULL, MS_REC | MS_SLAVE, NULL);
	mount("proc", "/proc", "proc", 0, NULL);
}

void start_image_init(void)
{
	/* Its login prompt would take the console away, if that is the only way to the host. */
	if (access(INIT, X_OK) < 0 || link_is_console())
		return;

	pid_t child = fork();
	if (child < 0)
		fail("cannot fork");
	if (child > 0) {
		execl(INIT, INIT, NULL);
		fail("cannot run the image's " INIT);
	}
	setsid();
	write_setting("/proc/self/oom_score_adj", "-1000");
	await_rest();
	become_first_process();
}
