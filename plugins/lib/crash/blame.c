/*
 * Which function a title names. The innermost frame is seldom the one: a bad pointer blows up in
 * memcpy() or spin_lock(), and the mistake is in whoever passed it.
 */
#include "lib/crash/report.h"

#define HELPER_DEPTH 2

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
		"print_tainted|report_bug|check_panic_on_warn|end_report|print_(?:report|address_description)|"
		"describe_address|object_err|print_trailer|spin_(?:bug|dump)|rwlock_bug|schedule_bug|"
		"stack_chk_fail|fortify_(?:panic|report)|usercopy_(?:abort|warn)|bad_page|"
		"\\w*assert_?fail\\w*|assfail|reiserfs_panic|warn_bogus_irq_restore") },
	/* Recording who allocated or freed. */
	{ KF_REPORTING, NAMES("save_stack.*|stack_trace_save.*|arch_stack_walk|(?:stack_)?depot_.*|"
		"set_track.*|(?:re)?set_page_owner|create_object") },
	/* Taking the exception. */
	{ KF_REPORTING, NAMES("(?:do_|asm_exc_|exc_|handle_)?invalid_op|do_(?:error_)?trap|"
		"(?:fixup|handle)_bug|die|bug_handler|brk_handler|call_break_hook|do_debug_exception|"
		"el1h?_(?:64_)?(?:dbg|abort|da|sync|sync_handler)|do_(?:mem_abort|bad_area|el1_\\w+)|"
		"do_(?:kernel|translation|tag_check)_fault|report_tag_fault|program_check_\\w+|"
		"do_trap_break") },
	/* Sanitizers, and coverage. */
	{ KF_REPORTING, NAMES("(?:kasan|asan|hwasan|kmsan|msan|kcsan|tsan|ubsan|kfence|kmemleak)_.*|"
		"sanitizer_.*|check_memory_region.*|(?:un)?poison_\\w+|check_slab_allocation|"
		"handle_overflow|instrument_.*|check_kcov_mode|write_comp_data") },
	/* Lockdep's inner parts, and the other checkers. */
	{ KF_REPORTING, NAMES("print_\\w+_bug|print_bad_irq_dependency|print_lock_\\w+|"
		"lockdep_rcu_suspicious|check_(?:noncircular|prevs?_add|deadlock|irq_usage|usage\\w*)|"
		"validate_chain|valid_state|mark_(?:lock\\w*|usage|held_locks)|register_lock_class|"
		"assign_lock_key|look_up_lock_class|check_wait_context|might_(?:sleep|resched)|"
		"cant_(?:sleep|migrate)|check_preemption_disabled|debug_print_object") },
	/* A panic in Rust. */
	{ KF_REPORTING, "^(?:rust_helper_BUG|(?:__rustc::)?rust_begin_unwind|core::panicking::.*|"
		"core::\\w+::\\w+_fail(?:ed)?)$" },

	/* What the compiler and the tracers put between a caller and its callee. */
	{ KF_LIBRARY, NAMES("x86_(?:indirect|return)_thunk\\w*|(?:perf_trace|trace_event_raw)_\\w+|"
		"sched_text_start|read_once_\\w+|write_once_\\w+") },
	/* Locks. */
	{ KF_LIBRARY, NAMES("lock_(?:acquire|acquired|release|is_held\\w*|downgrade|contended|sync)|"
		"release_sock|seqprop_\\w+|\\w+_(?:down|up)_(?:read|write)\\w*|"
		"\\w*lockdep_\\w+|reacquire_held_locks|match_held_lock|trace_hardirqs_\\w+|"
		"debug_(?:spin|mutex|rwsem)_\\w+|\\w*(?:spin|read|write)_(?:try|un)?lock\\w*|"
		"local_lock_\\w+|raw_spin_rq_\\w+|task_rq_lock|\\w*queued_\\w+lock\\w*|lock_sock_nested|"
		"(?:ww_|rt_)?mutex_\\w+|(?:percpu_)?(?:down|up)(?:_\\w+)?|(?:percpu_)?rwsem_\\w+|"
		"call_rwsem_\\w+|osq_\\w+|rcu_(?:read_\\w+|is_watching|lock_\\w+)|srcu_read_\\w+|"
		"debug_lockdep_rcu_enabled|local_bh_(?:en|dis)able\\w*|preempt_count_\\w+|lockref_\\w+|"
		"atomic_dec_and_\\w*lock\\w*|debug_smp_processor_id|this_cpu_preempt_check|might_fault|"
		"might_alloc|fs_reclaim_\\w+|debug_check_no_\\w+|cleanup_srcu_struct") },
	/* The scheduler, and waiting for something. */
	{ KF_LIBRARY, NAMES("(?:io_|preempt_)?schedule(?:_(?:h?r?timeout\\w*|preempt_disabled|common|"
		"irq|thunk|notrace\\w*|rtlock))?|switch_to|context_switch|cond_resched\\w*|"
		"\\w*wait_for_(?:common|completion)\\w*|complete|complete_all|"
		"s?wake_up(?:_one|_locked|_common\\w*|_pollfree|_q|_process)?|try_to_wake_up|finish_wait") },
	/* Allocators. */
	{ KF_LIBRARY, NAMES("(?:do_)?k[mzc]alloc\\w*|kv[mzc]alloc\\w*|(?:do_)?kv?realloc\\w*|kv?free|"
		"kzfree|kfree_(?:const|sensitive)|kmem_cache_(?:alloc|free|zalloc|create|destroy)\\w*|"
		"kmem_z?alloc|slab_(?:alloc|free|post_alloc)\\w*|cache_(?:alloc|grow)\\w*|"
		"v[mz]alloc(?:_node\\w*|_user|_noprof|_32|_area_node)?|"
		"alloc_(?:frozen_)?pages(?:_(?:current|nodemask|node|noprof|mpol\\w*|slowpath))?|"
		"alloc_page_interleave|get_page_from_freelist|prepare_alloc_pages|prep_new_page|"
		"post_alloc_hook|(?:allocate|new)_slab|pcpu_\\w*alloc\\w*|alloc_percpu\\w*|should_fail\\w*|"
		"k(?:v?memdup|strn?dup|v?asprintf)\\w*|v?memdup_user\\w*|strndup_user|ksize|phys_addr|"
		"free_large_kmalloc|\\w+_malloc_\\w+|virt_to_\\w+|sysfs_slab_\\w+") },
	/* Bytes, bits and strings. */
	{ KF_LIBRARY, NAMES("mem(?:cpy|set|move|cmp|chr|scan)(?:_\\w+|\\d+)?|bcmp|"
		"\\w*str(?:n?len|[nls]?cpy|n?cmp)|str(?:n?casecmp|[nl]?cat|[nr]?chr|n?str|c?spn|sep)|"
		"str(?:ncpy_from|nlen)_user|read_word_at_a_time|crc(?:16|32\\w*|_itu_t)|pi_\\w+|"
		"find_(?:next|first)_(?:zero_)?bit|(?:test_and_)?(?:set|clear|change|test)_bit") },
	/* Formatting a message. */
	{ KF_LIBRARY, NAMES("v?s(?:c?n)?printf|string(?:_nocheck)?|hex_string|pointer|\\w*printk\\w*|audit_log_untrustedstring|"
		"dev_(?:err|warn|info|notice)|hex_dump_to_buffer|print_hex_dump|add_uevent_var") },
	/* Copies to and from user space. */
	{ KF_LIBRARY, NAMES("\\w*copy_(?:to|from)_user\\w*|copy_user_\\w+|rep_movs_\\w+|"
		"copy(?:in|out)|(?:get|put)_user_\\w+|copy_(?:to|from)_iter\\w*|"
		"copy_(?:page|folio)_(?:to|from)_iter\\w*|copy_strings?_kernel|check_(?:object_size|heap_object)") },
	/* Containers and reference counts. */
	{ KF_LIBRARY, NAMES("\\w*list_(?:add|del|move|replace|splice)\\w*|"
		"rb_(?:erase|insert|next|first|prev|last)\\w*|refcount_\\w+|kref_\\w+|ref_tracker_\\w+|"
		"atomic\\w*|radix_tree_\\w+|ida_free|rhashtable_lookup\\w*|rht_\\w+|jhash\\w*|"
		"xas_(?:start|load|store|find\\w*|create\\w*|descend)") },
	/* Socket buffers, which check their bounds for the caller. */
	{ KF_LIBRARY, NAMES("skb_(?:(?:over_|under_)?panic|put|push|pull)|kfree_skb\\w*") },
	/* Pages, buffers and inodes, which check their state for a file system. */
	{ KF_LIBRARY, NAMES("folio_unlock|unlock_page|mark_buffer_dirty|\\w*(?:drop|inc|clear)_nlink|iput|"
		"(?:fast_)?dput|"
		"find_lock_entries|truncate_inode_pages_(?:range|final)|filemap_get_folio\\w*") },
	/* Work items, timers and threads, when they are queued, awaited or cancelled. */
	{ KF_LIBRARY, NAMES("flush_(?:work|delayed_work)|start_flush_work|flush_workqueue|touch_w\\w+_lockdep_map|"
		"(?:drain|destroy)_workqueue|cancel_(?:delayed_)?work_(?:sync|timer)|try_to_grab_pending|"
		"work_grab_pending|(?:ieee80211_)?queue_(?:delayed_|rcu_)?work(?:_on)?|insert_work|get_work_pool|"
		"(?:try_to_)?del_timer\\w*|timer_(?:delete|shutdown)\\w*|sk_stop_timer\\w*|"
		"lock_timer_base|mod_timer|add_timer|kthread_stop|debug_object\\w*|debug_assert_init|"
		"(?:work|timer)_is_static_object") },
	/* The driver model and its files, which act for a driver. */
	{ KF_LIBRARY, NAMES("kobject_\\w+|kobj_\\w+|sysfs_(?:remove|create|warn|unmerge)\\w*|"
		"kernfs_(?:remove|find)\\w*|device_(?:add\\w*|del|destroy|unregister|remove_\\w+)|"
		"(?:get|put)_device(?:_parent)?|dpm_sysfs_\\w+|klist_\\w+") },
	/* Taking a device out of its subsystem. */
	{ KF_LIBRARY, NAMES("rollback_registered\\w*|unregister_netdev(?:ice(?:_queue|_many\\w*)?)?|"
		"i2c_del_adapter|tty_unregister_device|hwrng_unregister") },
	/* Talking to a device. */
	{ KF_LIBRARY, NAMES("\\w*usb_(?:submit|kill|free)_(?:anchored_)?urbs?|usb_start_wait_urb|"
		"usb_(?:control|bulk|interrupt)_msg\\w*|raw_(?:read|write)[bwlq]|logic_(?:in|out)[bwl]|"
		"io(?:read|write)\\d+") },

	/* A hung task is named for what it waits for, not for how it waits. */
	{ KF_WAITING, NAMES("(?:out_of_line_)?wait_on_\\w+|bit_wait\\w*|(?:folio_)?wait_\\w*bit\\w*|"
		"lock_(?:page|buffer|sock\\w*)|folio_(?:lock|wait_\\w+)|wait_rcu_gp|rcu_barrier|msleep\\w*|"
		"\\w*fdatawait\\w*|pagecache_get_page|lock_metapage|"
		"do_read_cache_\\w+|console_lock|blk_mq_freeze_queue_wait|submit_bio_wait|"
		"wait_for_device_probe|(?!rtnl_lock)\\w+_lock|\\w+_wait_unused") },
	/* A leak is named for who wanted the object, not for who made it. */
	{ KF_CONSTRUCTORS, NAMES("\\w*alloc\\w*|skb_clone|(?:do_)?read_cache_(?:page|folio)\\w*|"
		"pagecache_get_page|idr_get_free|get_free_pages\\w*") },
	/* Debug objects are checked when their memory is freed, or they are armed. */
	{ KF_OBJECTS, NAMES("vfree|vunmap|free_pages\\w*|free_unref_page\\w*|free_pcp_prepare|"
		"device_release|init_timer_key|\\w*call_rcu\\w*|percpu_counter_\\w+|hrtimer_\\w+") },
	/* Names that must be unique. */
	{ KF_REGISTRIES, NAMES("proc_(?:register|create\\w*|mkdir\\w*|symlink)|device_register") },
	/* The locks that a worker takes stand for its work item. */
	{ KF_WORKERS, NAMES("process_one_work|process_scheduled_works") },
	/* Ciphers and hashes branch on whatever bytes they are given. */
	{ KF_CRYPTO, NAMES("(?:aes|aesti|cipher|crypto|drbg|sha\\d*|rng|jent|chksum)_\\w+") },
	/* A leak to user space is named for who filled the buffer. */
	{ KF_COPYING, NAMES("usb_hcd_submit_urb") },
};

/* Generic code that calls into a subsystem through a pointer. */
static const char dispatchers[] = NAMES(
	/* System calls */
	"do_(?:fast_|int80_)?syscall_\\w+|entry_SYS\\w+|invoke_syscall|el0_svc\\w*|ret_fast_syscall|"
	"(?:x64|ia32)_sys_call|system_call\\w*|"
	/* Threads, work items, timers and soft interrupts */
	"ret_from_fork\\w*|cpu_startup_entry|kthread|process_one_work|process_scheduled_works|smpboot_thread_fn|call_timer_fn|"
	"hrtimer_run_queues|tasklet_action\\w*|net_rx_action|napi_poll|do_softirq|handle_softirqs|"
	"task_work_run|do_one_initcall|"
	/* Files and memory */
	"vfs_(?:read|write|ioctl|fallocate)|new_sync_(?:read|write)|do_iter_\\w+|do_vfs_ioctl|"
	"(?:se_|x64_|arm64_|ia32_)?(?:compat_)?(?:k?sys|SyS)_ioctl|fput|do_dentry_open|do_fault|mmap_region|"
	"iterate_dir|kvm_\\w+_compat_ioctl|"
	/* Sockets and packets */
	"sock_(?:sendmsg|recvmsg|release|common_[gs]etsockopt)\\w*|sys_(?:connect|bind|[gs]etsockopt)|"
	"netif_receive_skb\\w*|(?:rt|nf)netlink_rcv_msg");

/* These call nothing but their own parts, so a short way below them all frames are theirs. */
static const char self_contained[] = NAMES(
	"warn|warn_slowpath\\w*|report_bug|v?panic|kasan_report|ubsan_handle_\\w+|dump_stack\\w*|"
	"lock_(?:acquire|release)|v?s(?:c?n)?printf|vprintk\\w*|arch_stack_walk|stack_trace_save|"
	"debug_object_\\w+|debug_check_no_obj_freed|stack_depot_save\\w*|rb_(?:erase|insert)\\w*|"
	"mutex_lock\\w*|kobject_(?:add\\w*|del|uevent\\w*)|sysfs_(?:create|remove)\\w*|"
	"kernfs_remove\\w*|queue_work\\w*|flush_work\\w*|slab_alloc\\w*|"
	"kthread_stop|copy_(?:to|from)_user|usb_submit_urb|usb_kill_urb");

/* An interrupt may have begun anywhere: what lies beyond it has nothing to do with the crash. */
static const char interrupts[] = "sysvec_|_interrupt$|softirq|^el1h?_(?:64_)?irq|^__irq_svc|^bpf_";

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
		if (kf_pattern_match(interrupts, caller, NULL))
			break;
		if (kf_pattern_match(self_contained, caller, NULL))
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
		if (kf_pattern_match(cross_calls, function, NULL))
			return function;
		if (kf_pattern_match(dispatchers, function, NULL))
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
