#include "base/machine.h"

#include <sched.h>
#include <string.h>
#include <unistd.h>

unsigned kf_machine_cpus(void)
{
	cpu_set_t allowed;

	return sched_getaffinity(0, sizeof(allowed), &allowed) == 0 ? (unsigned)CPU_COUNT(&allowed)
								    : g_get_num_processors();
}

/* The least memory.max of GROUP and the control groups above it. */
static guint64 group_limit(const char *group)
{
	g_autofree char *path = g_build_filename("/sys/fs/cgroup", group, "memory.max", NULL);
	g_autofree char *parent = g_path_get_dirname(group);
	g_autofree char *text = NULL;
	guint64 above = g_str_equal(parent, group) ? G_MAXUINT64 : group_limit(parent);
	guint64 own =
		g_file_get_contents(path, &text, NULL, NULL) ? g_ascii_strtoull(text, NULL, 10) : 0;

	return own ? MIN(own, above) : above;
}

guint64 kf_machine_memory_mib(void)
{
	guint64 bytes = (guint64)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
	g_autofree char *groups = NULL;

	if (g_file_get_contents("/proc/self/cgroup", &groups, NULL, NULL) &&
	    g_str_has_prefix(groups, "0::/")) {
		guint64 limit = group_limit(g_strchomp(groups) + strlen("0::"));

		bytes = MIN(bytes, limit);
	}
	return bytes >> 20;
}
