/* Which file to blame: the first in the stack that is more than a service to its callers. */
#include <string.h>

#include "lib/crash/report.h"

#define MESSAGE_LINES 5

/* clang-format off */
static const char *const services[] = {
	/* Inline helpers, and libraries. */
	"\\.h$|^(?:lib|virt/lib|rust)/|^arch/\\w+/lib/",
	/* Exceptions, interrupts, unwinding and page faults. */
	"^arch/\\w+/(?:entry|mm)/|^kernel/entry/|^arch/\\w+/kernel/(?:traps|stacktrace|"
	"unwind\\w*|entry[\\w-]*|irq\\w*|process\\w*|debug-monitors|syscall|apic/\\w+)\\.[cS]$",
	/* Reporting and checking. */
	"^kernel/(?:panic|kcov|stacktrace|watchdog\\w*|hung_task)\\.c$|^kernel/(?:printk|kcsan)/|"
	"^mm/(?:kasan|kmsan|kfence)/|^mm/(?:kmemleak|usercopy|failslab|page_owner|maccess)\\.c$",
	/* Locks, the scheduler, timers and work queues. */
	"^kernel/(?:locking|rcu|sched)/|^kernel/time/(?:timer|hrtimer|tick-[\\w-]+|"
	"sleep_timeout)\\.c$|"
	"^kernel/(?:workqueue|softirq|kthread|task_work)\\.c$",
	/* Allocators, and the page cache. */
	"^mm/(?:sl[aou]b\\w*|page_alloc|vmalloc|percpu[\\w-]*|util|mempolicy|mempool|memory|"
	"filemap|"
	"folio-compat)\\.c$",
	/* The layers that every protocol, driver or user of /proc goes through. */
	"^net/(?:socket|core/(?:dev|sock|skbuff|datagram))\\.c$|^drivers/usb/core/(?:urb|"
	"message)\\.c$|"
	"^drivers/base/core\\.c$|^fs/(?:sysfs|kernfs)/|^fs/proc/generic\\.c$",
};
/* clang-format on */

bool kf_file_is_service(const char *file)
{
	for (size_t i = 0; i < G_N_ELEMENTS(services); i++)
		if (kf_pattern_match(services[i], file, NULL))
			return true;
	return false;
}

/* Whether FILE lies in a folder below OTHER's, as fs/ext4/inode.c does for fs/buffer.c. */
static bool lies_below(const char *file, const char *other)
{
	const char *slash = strrchr(other, '/');
	size_t length = slash ? slash + 1 - other : 0;

	return length && strncmp(file, other, length) == 0 && strchr(file + length, '/');
}

static const char *first_file(const kf_report *report)
{
	for (unsigned i = 0; i < report->lines->len; i++) {
		const kf_frame *frame = &kf_report_line(report, i)->frame;

		if (frame->file && !kf_function_is(frame->function, KF_REPORTING))
			return frame->file;
	}
	return NULL;
}

char *kf_blame_file(const kf_report *report, const GPtrArray *stack)
{
	const char *guilty = NULL;

	for (unsigned i = 0; i < stack->len; i++) {
		const char *file = ((const kf_frame *)stack->pdata[i])->file;

		/* A subsystem's common code is better tested than the driver that called it. */
		if (file && !kf_file_is_service(file) && (!guilty || lies_below(file, guilty)))
			guilty = file;
	}
	if (guilty)
		return g_strdup(guilty);

	/* WARN(), BUG() and UBSAN give a file even if nothing is symbolised. */
	for (unsigned i = 0; i < MIN(report->lines->len, MESSAGE_LINES); i++) {
		g_autofree char *stated =
			kf_pattern_extract("(?:^| )(?:\\./)?([\\w./+-]+\\.(?:[chS]|rs)):\\d",
					   kf_report_line(report, i)->text);

		if (stated && !kf_file_is_service(stated))
			return g_steal_pointer(&stated);
	}
	return g_strdup(first_file(report));
}
