/* Which files a worker can open. */
#include <fcntl.h>
#include <linux/landlock.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "base/util.h"
#include "plugin/worker/confine.h"
#include "plugin/worker/settings.h"

/* Older headers lack the rights of ABI 2 and 3. */
#define ACCESS_REFER (1ULL << 13)
#define ACCESS_TRUNCATE (1ULL << 14)

#define ACCESS_OF_FILES \
	(LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_WRITE_FILE | ACCESS_TRUNCATE)
#define ACCESS_READ (LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR)
/* No links, devices or sockets, which might mislead whoever looks into the folder later. */
#define ACCESS_WRITE                                                                  \
	(ACCESS_READ | ACCESS_OF_FILES | ACCESS_REFER | LANDLOCK_ACCESS_FS_MAKE_REG | \
	 LANDLOCK_ACCESS_FS_MAKE_DIR | LANDLOCK_ACCESS_FS_REMOVE_FILE |               \
	 LANDLOCK_ACCESS_FS_REMOVE_DIR)

/* What it takes to load libraries, and what they expect to find. */
static const char *const system_paths[] = {
	"/dev/urandom",
	"/etc/ld.so.cache",
	"/lib",
	"/lib64",
	"/usr/lib",
	"/usr/lib64",
	"/usr/local/lib",
	"/usr/local/lib64",
	"/usr/share/zoneinfo",
	"/sys/devices/system/cpu",
#ifdef KF_SANITIZED
	"/proc/self",
	"/proc/self/exe",
#endif
};

typedef struct {
	int fd;
	guint64 handled;
} ruleset;

static guint64 rights_of_this_kernel(void)
{
	long abi = syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION);

	return (ACCESS_REFER - 1) | (abi >= 2 ? ACCESS_REFER : 0) |
	       (abi >= 3 ? ACCESS_TRUNCATE : 0);
}

/* A path that gets no rule stays denied, and the plugin learns why when it opens it. */
static void allow(const ruleset *rules, const char *path, guint64 access)
{
	kf_autoclose int fd = path ? open(path, O_PATH | O_CLOEXEC) : -1;
	struct stat file;

	if (fd < 0 || fstat(fd, &file) < 0)
		return;
	if (!S_ISDIR(file.st_mode))
		access &= ACCESS_OF_FILES;

	struct landlock_path_beneath_attr rule = {
		.allowed_access = access & rules->handled,
		.parent_fd = fd,
	};
	syscall(SYS_landlock_add_rule, rules->fd, LANDLOCK_RULE_PATH_BENEATH, &rule, 0);
}

bool kf_confine_files(GError **error)
{
	struct landlock_ruleset_attr attributes = { .handled_access_fs = rights_of_this_kernel() };
	kf_autoclose int fd =
		syscall(SYS_landlock_create_ruleset, &attributes, sizeof(attributes), 0);
	const ruleset rules = { .fd = fd, .handled = attributes.handled_access_fs };

	if (fd < 0)
		return kf_fail_errno(error, "cannot use Landlock");

	for (size_t i = 0; i < G_N_ELEMENTS(system_paths); i++)
		allow(&rules, system_paths[i], ACCESS_READ);
	kf_each(const char, path, kf_settings.readable)
		allow(&rules, path, ACCESS_READ);
	allow(&rules, "/dev/null", ACCESS_OF_FILES);
	allow(&rules, kf_settings.cache, ACCESS_WRITE);
	allow(&rules, kf_settings.data, ACCESS_WRITE);

	return syscall(SYS_landlock_restrict_self, fd, 0) == 0 ||
	       kf_fail_errno(error, "cannot apply the Landlock rules");
}
