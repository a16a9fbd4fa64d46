/*
 * Which function a title names. The innermost frame is seldom the one: a bad pointer blows up in
 * memcpy() or spin_lock(), and the mistake is in whoever passed it.
 */
#include "lib/crash/report.h"

#define HELPER_DEPTH 2

/* Generic code that calls into a subsystem through a pointer. */
static const char dispatchers[] =
	/* System calls */
	"do_{,fast_,int80_}syscall_* entry_SYS* {x64,ia32}_sys_call invoke_syscall el0_svc* "
	"ret_fast_syscall system_call* "
	/* Threads and work items */
	"ret_from_fork* cpu_startup_entry kthread smpboot_thread_fn process_one_work "
	"process_scheduled_works task_work_run do_one_initcall "
	/* Interrupts and timers */
	"handle_irq_event_percpu do_softirq handle_softirqs tasklet_action* net_rx_action "
	"napi_poll call_timer_fn hrtimer_run_queues "
	/* Files and memory */
	"vfs_{read,readv,write,writev,ioctl,fallocate} do_loop_readv_writev new_sync_{read,write} "
	"do_iter_* do_vfs_ioctl *{sys,SyS}_ioctl kvm_*_compat_ioctl fput do_dentry_open "
	"iterate_dir do_fault mmap_region "
	/* Sockets and packets */
	"sock_{sendmsg,recvmsg,release}* {sock_common,sys}_{get,set}sockopt sys_{connect,bind} "
	"netif_receive_skb* {rt,nf}netlink_rcv_msg";

/* These call nothing but their own parts, so a short way below them all frames are theirs. */
static const char self_contained[] =
	"warn warn_slowpath* report_bug {,v}panic kasan_report ubsan_handle_* dump_stack* "
	"lock_{acquire,release} {,v}s{,n,cn}printf vprintk* arch_stack_walk stack_trace_save "
	"stack_depot_save* debug_object_* debug_check_no_obj_freed rb_{erase,insert}* mutex_lock* "
	"kobject_{add*,del,uevent*} sysfs_{create,remove}* kernfs_remove* {queue,flush}_work* "
	"slab_alloc* kthread_stop copy_{to,from}_user usb_{submit,kill}_urb";

/* These may start anywhere, and have nothing to do with what they interrupted. */
static const char interrupts[] = "*sysvec_* *_interrupt *softirq* el1*_irq* irq_svc bpf_*";

/* Waits for all CPUs, so the caller does not matter. */
static const char cross_calls[] = "smp_call_function*";

/* Inlined frames take no part: a log must have the same title before and after symbolising. */
static const char *outlined(const GPtrArray *frames, unsigned index)
{
	const kf_frame *frame = frames->pdata[index];

	return frame->inlined ? NULL : frame->function;
}

/* No list can name every part of printk or lockdep, but their callers give them away. */
static bool is_part_of_helper(const GPtrArray *suspects, unsigned index)
{
	for (unsigned i = index + 1, depth = 0; i < suspects->len && depth < HELPER_DEPTH; i++) {
		const char *caller = outlined(suspects, i);

		if (!caller)
			continue;
		if (kf_pattern_lists(interrupts, caller))
			break;
		if (kf_pattern_lists(self_contained, caller))
			return true;
		depth++;
	}
	return false;
}

/* The outermost function below the first dispatcher. */
static const char *entry_function(const GPtrArray *suspects)
{
	const char *first = NULL, *inner = NULL;

	for (unsigned i = 0; i < suspects->len; i++) {
		const char *function = outlined(suspects, i);

		if (!function || kf_function_is(function, KF_REPORTING | KF_LIBRARY))
			continue;
		if (kf_pattern_lists(cross_calls, function))
			return function;
		if (kf_pattern_lists(dispatchers, function))
			return inner ? inner : function;
		first = first ? first : function;
		inner = function;
	}
	return first;
}

const char *kf_blame_function(const kf_kind *kind, const kf_suspects *suspects)
{
	const GPtrArray *frames = suspects->frames;

	if (kind->blame == KF_BLAME_ENTRY)
		return entry_function(frames);

	for (unsigned i = 0; i < frames->len; i++) {
		const char *function = outlined(frames, i);

		if (function && !kf_function_is(function, KF_REPORTING | KF_LIBRARY | kind->skip) &&
		    (i < suspects->sites || !is_part_of_helper(frames, i)))
			return function;
	}
	return NULL;
}
