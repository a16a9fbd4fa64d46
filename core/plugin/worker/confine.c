#include "plugin/worker/confine.h"

#include <linux/capability.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "plugin/worker/settings.h"

#define LARGEST_FILE ((rlim_t)64 << 30)
#define OPEN_FILES 4096
/*
 * kflow watches the memory that a worker really uses, and can then say so. This limit, which also
 * counts the untouched stacks of threads, stops what grows between two looks.
 */
#define MEMORY_SLACK_MB 1024

static bool limit(int resource, rlim_t most)
{
	struct rlimit now;

	if (getrlimit(resource, &now) < 0)
		return false;
	now.rlim_cur = now.rlim_max = MIN(most, now.rlim_max);
	return setrlimit(resource, &now) == 0;
}

static bool limit_memory(void)
{
#ifdef KF_SANITIZED
	return true; /* the shadow memory counts as data */
#else
	return limit(RLIMIT_DATA, (kf_settings.memory_mb + MEMORY_SLACK_MB) << 20);
#endif
}

static bool limit_resources(GError **error)
{
	return (limit(RLIMIT_CORE, 0) && limit(RLIMIT_FSIZE, LARGEST_FILE) &&
		limit(RLIMIT_NOFILE, OPEN_FILES) && limit_memory()) ||
	       kf_fail_errno(error, "cannot set resource limits");
}

static bool drop_capabilities(GError **error)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = {};

	return syscall(SYS_capset, &header, none) == 0 ||
	       kf_fail_errno(error, "cannot drop capabilities");
}

bool kf_confine(GError **error)
{
	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0)
		return kf_fail_errno(error, "cannot renounce new privileges");
	return limit_resources(error) &&
	       (kf_settings.without_landlock || kf_confine_files(error)) &&
	       drop_capabilities(error) && kf_confine_system_calls(error);
}
