/*
 * Which function a title names. The innermost frame is seldom the one: a bad pointer blows up in
 * memcpy() or spin_lock(), and the mistake is in whoever passed it.
 */
#include "lib/crash/report.h"

/* Whole names, with any number of leading underscores. */
#define NAMES(ALTERNATIVES) "^_*(?:" ALTERNATIVES ")$"

/* clang-format off */
static const struct {
	unsigned family;
	const char *names;
} families[] = {
	/* Printing the report. */
	{ KF_REPORTING, NAMES("dump_stack.*|show_(?:stack|regs|trace.*)|dump_backtrace.*|"
		"unwind_backtrace|walk_stackframe|v?panic|nmi_panic|warn|warn_slowpath.*|warn_printk|"
		"report_bug|check_panic_on_warn|end_report|print_(?:report|address_description)|"
		"describe_address|object_err|print_trailer|spin_(?:bug|dump)|rwlock_bug|schedule_bug|"
		"stack_chk_fail|fortify_(?:panic|report)|usercopy_(?:abort|warn)|bad_page|assertfail|"
		"assfail|btrfs_assertfail|save_stack.*|stack_trace_save.*|stack_depot_.*|set_track.*") },
	/* Taking the exception. */
	{ KF_REPORTING, NAMES("(?:do_|asm_exc_|exc_|handle_)?invalid_op|do_(?:error_)?trap|"
		"(?:fixup|handle)_bug|die|bug_handler|brk_handler|call_break_hook|do_debug_exception|"
		"el1h?_(?:64_)?(?:dbg|abort|da|sync|sync_handler)|do_(?:mem_abort|kernel_fault|bad_area)|"
		"do_tag_check_fault|report_tag_fault|program_check_\\w+|do_trap_break") },
	/* Sanitizers, and coverage. */
	{ KF_REPORTING, NAMES("(?:kasan|asan|hwasan|kmsan|msan|kcsan|tsan|ubsan|kfence|kmemleak)_.*|"
		"sanitizer_.*|check_memory_region.*|(?:un)?poison_\\w+|check_slab_allocation|"
		"handle_overflow|instrument_.*|check_kcov_mode|write_comp_data|create_object") },
	/* Lockdep's inner parts, and the other checkers. */
	{ KF_REPORTING, NAMES("print_\\w+_bug|print_bad_irq_dependency|print_lock_\\w+|"
		"lockdep_rcu_suspicious|check_(?:noncircular|prevs?_add|deadlock|irq_usage|usage\\w*)|"
		"validate_chain|valid_state|mark_(?:lock\\w*|usage|held_locks)|register_lock_class|"
		"assign_lock_key|look_up_lock_class|check_wait_context|might_(?:sleep|resched)|"
		"cant_(?:sleep|migrate)|check_preemption_disabled|debug_print_object") },
	/* A panic in Rust. */
	{ KF_REPORTING, "^(?:rust_helper_BUG|(?:__rustc::)?rust_begin_unwind|core::panicking::.*|"
		"core::\\w+::\\w+_fail(?:ed)?)$" },

	/* Locks. */
	{ KF_LIBRARY, NAMES("lock_(?:acquire|acquired|release|is_held\\w*|downgrade|contended|sync)|"
		"lockdep_\\w+|reacquire_held_locks|trace_hardirqs_\\w+|debug_(?:spin|mutex|rwsem)_\\w+|"
		"(?:do_)?(?:raw_|rt_)?(?:spin|read|write)_(?:try|un)?lock\\w*|\\w*queued_\\w+lock\\w*|"
		"(?:ww_|rt_)?mutex_\\w+|(?:percpu_)?(?:down|up)(?:_\\w+)?|(?:percpu_)?rwsem_\\w+|"
		"call_rwsem_\\w+|osq_\\w+|rcu_(?:read_\\w+|is_watching|lock_\\w+)|srcu_read_\\w+|"
		"debug_lockdep_rcu_enabled|local_bh_(?:en|dis)able\\w*|preempt_count_\\w+|lockref_\\w+|"
		"atomic_dec_and_\\w*lock\\w*|debug_smp_processor_id|this_cpu_preempt_check|might_fault|"
		"might_alloc|fs_reclaim_\\w+|debug_check_no_\\w+|perf_trace_lock\\w*") },
	/* The scheduler, and waiting for something. */
	{ KF_LIBRARY, NAMES("(?:io_|preempt_)?schedule(?:_(?:timeout\\w*|preempt_disabled|common|irq|"
		"thunk|notrace\\w*|rtlock))?|switch_to|context_switch|cond_resched\\w*|"
		"(?:do_)?wait_for_(?:common|completion)\\w*|complete|complete_all|"
		"wake_up(?:_common\\w*)?|try_to_wake_up|finish_wait|prepare_to_wait_\\w+") },
	/* Allocators. */
	{ KF_LIBRARY, NAMES("(?:do_)?k[mzc]alloc\\w*|kv[mzc]alloc\\w*|(?:do_)?kv?realloc\\w*|kv?free|"
		"kzfree|kfree_(?:const|sensitive)|kmem_cache_(?:alloc|free|zalloc)\\w*|kmem_(?:z?alloc)|"
		"slab_(?:alloc|free|post_alloc)\\w*|cache_(?:alloc|grow)\\w*|v[mz]alloc(?:_node\\w*|_user|_noprof|_32|_area_node)?|"
		"alloc_(?:frozen_)?pages(?:_(?:current|nodemask|node|noprof|mpol\\w*|slowpath))?|"
		"get_free_pages\\w*|get_page_from_freelist|prepare_alloc_pages|prep_new_page|post_alloc_hook|"
		"(?:allocate|new)_slab|pcpu_\\w*alloc\\w*|alloc_percpu\\w*|should_fail\\w*|"
		"k(?:v?memdup|strn?dup|v?asprintf)\\w*|v?memdup_user\\w*|strndup_user|ksize|phys_addr") },
	/* Bytes and strings. */
	{ KF_LIBRARY, NAMES("mem(?:cpy|set|move|cmp|chr|scan)(?:_\\w+|\\d+)?|bcmp|"
		"(?:sized_)?str(?:n?len|[nls]?cpy|n?cmp|n?casecmp|[nl]?cat|[nr]?chr|n?str|c?spn|sep)|"
		"read_word_at_a_time|v?s(?:c?n)?printf|string(?:_nocheck)?|hex_string|pointer|"
		"v?printk(?:_\\w+)?|dev_(?:v?printk\\w*|err|warn|info|notice)|crc(?:16|32\\w*|_itu_t)|"
		"find_(?:next|first)_(?:zero_)?bit|pi_\\w+") },
	/* Copies to and from user space. */
	{ KF_LIBRARY, NAMES("(?:arch_|raw_)?copy_(?:to|from)_user\\w*|copy_user_\\w+|rep_movs_\\w+|"
		"copy(?:in|out)|(?:get|put)_user_\\w+|copy_(?:to|from)_iter\\w*|"
		"check_(?:object_size|heap_object)") },
	/* Containers and reference counts. */
	{ KF_LIBRARY, NAMES("h?list_(?:add|del|move|replace|splice)\\w*|rb_(?:erase|insert|next|first|prev|last)\\w*|"
		"refcount_\\w+|kref_\\w+|ref_tracker_\\w+|atomic\\w*|radix_tree_\\w+|idr_\\w+|ida_\\w+|"
		"xas?_\\w+|rhashtable_\\w+|rht_\\w+|jhash\\w*") },
	/* Socket buffers, which check their bounds for the caller. */
	{ KF_LIBRARY, NAMES("skb_(?:(?:over_|under_)?panic|put|push|pull)") },
	/* Work items, timers and threads, when they are queued, awaited or cancelled. */
	{ KF_LIBRARY, NAMES("flush_(?:work|workqueue|delayed_work)|start_flush_work|"
		"(?:drain|destroy)_workqueue|cancel_(?:delayed_)?work\\w*|try_to_grab_pending|"
		"work_grab_pending|queue_(?:delayed_)?work(?:_on)?|insert_work|get_work_pool|"
		"touch_w\\w+_lockdep_map|(?:try_to_)?del_timer\\w*|timer_(?:delete|shutdown)\\w*|"
		"lock_timer_base|mod_timer|add_timer|kthread_stop|debug_object\\w*|debug_assert_init") },
	/* The driver model and its files, which act for a driver. */
	{ KF_LIBRARY, NAMES("kobject_\\w+|kobj_\\w+|sysfs_(?:remove|create|warn)\\w*|"
		"kernfs_(?:remove|find)\\w*|device_(?:add|del|unregister|remove_\\w+)|(?:get|put)_device|"
		"dpm_sysfs_\\w+|klist_\\w+|usb_(?:submit|kill|free)_urb|usb_start_wait_urb|"
		"usb_(?:control|bulk|interrupt)_msg\\w*") },
	/* Registers of devices. */
	{ KF_LIBRARY, NAMES("raw_(?:read|write)[bwlq]|logic_(?:in|out)[bwl]|io(?:read|write)\\d+") },

	/* A hung task is named for what it waits for, not for how it waits. */
	{ KF_WAITING, NAMES("(?:out_of_line_)?wait_on_\\w+|bit_wait\\w*|(?:folio_)?wait_bit\\w*|"
		"lock_(?:page|buffer|sock\\w*)|folio_lock|wait_rcu_gp|msleep\\w*") },
	/* A leak is named for who wanted the object, not for who made it. */
	{ KF_CONSTRUCTORS, NAMES("sk_(?:prot_)?alloc|sock_kmalloc|(?:netdev_|napi_)?alloc_skb\\w*|"
		"build_skb|skb_clone|alloc_inode|(?:filemap_alloc_folio|folio_alloc)\\w*|"
		"(?:do_)?read_cache_(?:page|folio)\\w*|filemap_get_folio|pagecache_get_page|"
		"usb_alloc_urb|idr_get_free|pskb_expand_head") },
	/* Debug objects are checked when their memory is freed, or they are armed. */
	{ KF_OBJECTS, NAMES("vfree|vunmap|free_pages\\w*|free_unref_page\\w*|free_pcp_prepare|"
		"kobject_\\w+|device_release|init_(?:timer_key|work)|call_rcu\\w*|hrtimer_\\w+") },
	/* Names that must be unique. */
	{ KF_REGISTRIES, NAMES("proc_(?:register|create\\w*|mkdir\\w*|symlink)|device_register") },
	/* A leak to user space is named for who filled the buffer. */
	{ KF_COPYING, NAMES("usb_hcd_submit_urb") },
};

/* Generic code that calls into a subsystem through a pointer. */
static const char dispatchers[] = NAMES(
	/* System calls */
	"do_(?:fast_|int80_)?syscall_\\w+|entry_SYS\\w+|invoke_syscall|el0_svc\\w*|ret_fast_syscall|"
	"(?:x64|ia32)_sys_call|system_call\\w*|"
	/* Threads, work items, timers and soft interrupts */
	"kthread|process_one_work|process_scheduled_works|smpboot_thread_fn|call_timer_fn|"
	"hrtimer_run_queues|tasklet_action\\w*|net_rx_action|napi_poll|do_softirq|handle_softirqs|"
	"task_work_run|do_one_initcall|"
	/* Files and memory */
	"vfs_(?:read|write|ioctl|fallocate)|new_sync_(?:read|write)|do_iter_\\w+|do_vfs_ioctl|"
	"(?:se_|x64_|arm64_|ia32_)?(?:compat_)?k?sys_ioctl|fput|do_dentry_open|do_fault|mmap_region|"
	"iterate_dir|"
	/* Sockets and packets */
	"sock_(?:sendmsg|recvmsg|release|common_[gs]etsockopt)\\w*|sys_(?:connect|bind|[gs]etsockopt)|"
	"netif_receive_skb\\w*|(?:rt|nf)netlink_rcv_msg");

/* Waits for all CPUs, so the caller does not matter. */
static const char cross_calls[] = "^smp_call_function";
/* clang-format on */

bool kf_function_is(const char *function, unsigned wanted)
{
	for (size_t i = 0; i < G_N_ELEMENTS(families); i++)
		if ((families[i].family & wanted) &&
		    kf_pattern_match(families[i].names, function, NULL))
			return true;
	return false;
}

/* Inlined frames take no part: a log must have the same title before and after symbolising. */
const char *kf_blame_function(const kf_kind *kind, const GPtrArray *suspects)
{
	const char *inner = NULL;

	for (unsigned i = 0; i < suspects->len; i++) {
		const kf_frame *frame = suspects->pdata[i];
		const char *function = frame->function;

		if (frame->inlined ||
		    kf_function_is(function, KF_REPORTING | KF_LIBRARY | kind->skip))
			continue;
		if (kind->blame != KF_BLAME_ENTRY || kf_pattern_match(cross_calls, function, NULL))
			return function;
		if (kf_pattern_match(dispatchers, function, NULL))
			return inner ? inner : function;
		inner = function;
	}
	return NULL;
}
