#include "symbols.h"

#include <fnmatch.h>
#include <string.h>

/* Patterns for a name without its leading underscores. */
// clang-format off
static const char *const hot[] = {
	/* Memory */
	"kmalloc*", "kzalloc*", "kcalloc*", "krealloc*", "kvmalloc*", "kvzalloc*", "kfree",
	"kvfree", "kmemdup", "kstrdup", "do_kmalloc_node", "kmem_cache_alloc*", "kmem_cache_free*",
	"slab_alloc*", "slab_free*", "do_slab_free", "slab_p*_alloc_hook", "new_slab",
	"allocate_slab", "alloc_pages", "alloc_pages_n*", "alloc_pages_mpol*", "alloc_frozen_pages*",
	"get_free_pages*", "free_pages", "free_pages_ok", "free_pages_prepare", "free_unref_*",
	"free_frozen_pages", "free_one_page", "free_pcppages_bulk", "get_page_from_freelist",
	"rmqueue*", "prep_new_page", "post_alloc_hook", "folio_alloc*", "folio_put", "folio_get",
	"put_page", "get_page", "release_pages", "folio_add_lru", "folio_mark_accessed",
	"try_charge_memcg", "mem_cgroup_charge", "mod_*_page_state", "mod_*lruvec_state",
	/* Faults and address spaces */
	"handle_mm_fault", "handle_pte_fault", "handle_page_fault", "exc_page_fault",
	"do_page_fault", "do_user_addr_fault", "do_mem_abort", "do_translation_fault",
	"do_anonymous_page", "do_fault", "do_read_fault", "do_wp_page", "wp_page_copy",
	"finish_fault", "filemap_map_pages", "find_vma", "lock_vma_under_rcu", "vm_normal_page",
	"zap_p[tmu][ed]_range", "unmap_page_range", "unmap_vmas", "copy_page_range",
	"copy_p[tmu][ed]_range", "free_pgtables", "exit_mmap", "dup_mmap", "flush_tlb_mm_range",
	/* Locks and RCU */
	"raw_spin_*", "raw_read_*lock*", "raw_write_*lock*", "do_raw_spin_*", "spin_lock*",
	"spin_unlock*", "spin_trylock*", "queued_spin_*", "mutex_lock*", "mutex_unlock*",
	"mutex_trylock*", "down_read*", "down_write*", "up_read", "up_write", "lock_acquire",
	"lock_acquired", "lock_release", "lock_is_held_type", "lockdep_hardirqs_*",
	"trace_hardirqs_*", "rcu_read_lock*", "rcu_read_unlock*", "rcu_is_watching", "call_rcu",
	"rcu_core", "rcu_do_batch", "might_sleep", "might_resched", "might_fault",
	"preempt_count_*", "local_bh_*able*",
	/* The scheduler, time and interrupts */
	"schedule", "schedule_timeout", "preempt_schedule*", "cond_resched", "context_switch",
	"switch_to", "switch_mm*", "finish_task_switch", "try_to_wake_up", "wake_up",
	"wake_up_common*", "wake_up_process", "pick_next_task", "pick_next_task_fair",
	"[de][en]queue_task", "[de][en]queue_task_fair", "[de][en]queue_entity", "update_curr",
	"update_load_avg", "update_rq_clock", "select_task_rq_fair", "scheduler_tick", "sched_tick",
	"sched_clock*", "ktime_get", "hrtimer_interrupt", "do_softirq", "handle_softirqs",
	"irq_enter*", "irq_exit*", "irqentry_*", "queue_work", "queue_work_on", "process_one_work",
	/* Entering and leaving */
	"do_syscall_64", "x64_sys_call", "entry_SYSCALL_64", "el0_svc*", "invoke_syscall",
	"syscall_enter_from_user_mode*", "syscall_exit_to_user_mode*", "exit_to_user_mode_*",
	"copy_from_user", "copy_to_user", "strncpy_from_user", "check_object_size",
	"copy_process", "kernel_clone", "do_exit", "task_work_run",
	/* Files */
	"fget", "fget_light", "fget_files", "fdget", "fdget_pos", "fput", "fdput", "fd_install",
	"alloc_fd", "filp_close", "dput", "d_lookup_rcu", "getname_flags", "putname", "path_openat",
	"link_path_walk", "walk_component", "lookup_fast", "inode_permission",
	/* Helpers and instrumentation */
	"memcpy", "memset", "memmove", "memcmp", "strlen", "strcmp", "list_add", "list_add_tail",
	"list_del", "list_del_init", "list_*_valid*", "rb_insert_color", "rb_erase", "printk",
	"vprintk*", "sanitizer_cov_*", "asan_*", "msan_*", "kasan_check_*", "kasan_*poison*",
	"kasan_slab_*", "kasan_kmalloc", "stack_trace_save", "stack_depot_save*",
	"unwind_next_frame", "arch_stack_walk",
};
// clang-format on

bool symbol_is_hot(const char *name)
{
	name += strspn(name, "_");
	for (size_t i = 0; i < G_N_ELEMENTS(hot); i++)
		if (fnmatch(hot[i], name, 0) == 0)
			return true;
	return false;
}

/* A tree from before the architecture had wrappers never sets the option for them. */
static bool has_wrappers(kf_options *options)
{
	return kf_options_values(options, "ARCH_HAS_SYSCALL_WRAPPER") != KF_OFF;
}

char *symbol_for_target(const kf_arch *target, kf_options *options, const char *name)
{
	bool is_compat = g_str_has_prefix(name, "__do_compat_sys_");

	if (!is_compat && !g_str_has_prefix(name, "__do_sys_"))
		return g_strdup(name);

	const char *prefix = is_compat ? target->compat_prefix : target->call_prefix;
	return g_strconcat(has_wrappers(options) ? prefix : "", name + strlen("__do_"), NULL);
}
