/* Functions that are never to blame, and why. kf_pattern_lists() has the notation. */
#include "lib/crash/report.h"

/* clang-format off */
static const struct {
	unsigned family;
	const char *names;
} families[] = {
	/* Printing the report. */
	{ KF_REPORTING,
	  "dump_stack* dump_backtrace* show_{stack,regs,trace*} unwind_backtrace walk_stackframe "
	  "{,v,nmi_}panic check_panic_on_warn warn warn_{slowpath*,printk,bogus_irq_restore} "
	  "report_bug end_report print_{tainted,report,address_description,trailer} object_err "
	  "describe_address spin_{bug,dump} rwlock_bug schedule_bug stack_chk_fail bad_page "
	  "fortify_{panic,report} usercopy_{abort,warn} *assert{,_}fail* assfail reiserfs_panic" },
	/* Recording who allocated or freed. */
	{ KF_REPORTING,
	  "save_stack* stack_trace_save* arch_stack_walk {,stack_}depot_* set_track* "
	  "{set,reset}_page_owner create_object" },
	/* Taking the exception. */
	{ KF_REPORTING,
	  "{,do_,asm_exc_,exc_,handle_}invalid_op do_{trap,error_trap,trap_break} die "
	  "{fixup,handle}_bug {bug,brk}_handler call_break_hook do_debug_exception "
	  "el1{,h}_{,64_}{dbg,abort,da,sync,sync_handler} do_{mem_abort,bad_area,el1_*} "
	  "do_{kernel,translation,tag_check}_fault report_tag_fault program_check_*" },
	/* Sanitizers, and coverage. */
	{ KF_REPORTING,
	  "{kasan,asan,hwasan,kmsan,msan,kcsan,tsan,ubsan,kfence,kmemleak,sanitizer}_* "
	  "check_memory_region* {,un}poison_* check_slab_allocation handle_overflow instrument_* "
	  "check_kcov_mode write_comp_data" },
	/* Lockdep's inner parts, and the other checkers. */
	{ KF_REPORTING,
	  "print_*_bug print_bad_irq_dependency print_lock_* lockdep_rcu_suspicious "
	  "check_{noncircular,prev_add,prevs_add,deadlock,irq_usage,usage*,wait_context} "
	  "validate_chain valid_state mark_{lock*,usage,held_locks} {register,look_up}_lock_class "
	  "assign_lock_key might_{sleep,resched} cant_{sleep,migrate} check_preemption_disabled "
	  "debug_print_object" },
	/* A panic in Rust. */
	{ KF_REPORTING,
	  "rust_helper_BUG *rust_begin_unwind core::panicking::* core::*_fail{,ed}" },

	/* What the compiler and the tracers put between a caller and its callee. */
	{ KF_LIBRARY,
	  "x86_{indirect,return}_thunk* perf_trace_* trace_event_raw_* sched_text_start "
	  "{read,write}_once_*" },
	/* Locks. */
	{ KF_LIBRARY,
	  "*{spin,read,write}_{,try,un}lock* *queued_*lock* raw_spin_rq_* task_rq_lock osq_* "
	  "{,ww_,rt_}mutex_* {,percpu_}{down,up}{,_*} *_{down,up}_{read,write}* local_lock_* "
	  "{,percpu_,call_}rwsem_* lock_sock_nested release_sock lockref_* atomic_dec_and_*lock* "
	  "rcu_{read_*,is_watching,lock_*} srcu_read_* cleanup_srcu_struct seqprop_* "
	  "local_bh_{en,dis}able* preempt_count_*" },
	/* The checks that locks make. */
	{ KF_LIBRARY,
	  "lock_{acquire,acquired,release,is_held*,downgrade,contended,sync} *lockdep_* "
	  "reacquire_held_locks match_held_lock trace_hardirqs_* debug_{spin,mutex,rwsem}_* "
	  "debug_smp_processor_id this_cpu_preempt_check might_{fault,alloc} fs_reclaim_* "
	  "debug_check_no_*" },
	/* The scheduler, and waiting for something. */
	{ KF_LIBRARY,
	  "{,io_,preempt_}schedule{,_*timeout*,_common,_irq,_thunk,_notrace*,_rtlock} "
	  "schedule_preempt_disabled switch_to context_switch cond_resched* complete{,_all} "
	  "*wait_for_{common,completion}* finish_wait try_to_wake_up "
	  "{,s}wake_up{,_one,_locked,_common*,_pollfree,_q,_process}" },
	/* Allocators of objects. */
	{ KF_LIBRARY,
	  "{,do_}k{,v}{m,z,c,re}alloc* k{,v,z}free kfree_{const,sensitive} kmem_{,z}alloc ksize "
	  "kmem_cache_{alloc,zalloc,free,create,destroy}* slab_{alloc,free,post_alloc}* "
	  "cache_{alloc,grow}* {allocate,new}_slab sysfs_slab_* free_large_kmalloc *_malloc_* "
	  "v{m,z}alloc{,_node*,_user,_noprof,_32,_area_node} pcpu_*alloc* alloc_percpu* "
	  "mempool_{alloc,free}* k{memdup,vmemdup,strdup,strndup,asprintf,vasprintf}* "
	  "{,v}memdup_user* strndup_user should_fail* phys_addr virt_to_*" },
	/* Allocators of pages. */
	{ KF_LIBRARY,
	  "alloc_{,frozen_}pages{,_current,_nodemask,_node,_noprof,_mpol*,_slowpath} "
	  "alloc_page_interleave alloc_slab_page vm_area_alloc_pages get_zeroed_page* "
	  "get_page_from_freelist prepare_alloc_pages prep_new_page post_alloc_hook" },
	/* Bytes, bits and strings. */
	{ KF_LIBRARY,
	  "mem{cpy,set,move,cmp,chr,scan}{,_*,16,32,64} bcmp pi_* read_word_at_a_time "
	  "*str{len,nlen,cpy,ncpy,lcpy,scpy,cmp,ncmp} str{,n}casecmp str{,n,l}cat str{,n,r}chr "
	  "str{str,nstr,spn,cspn,sep} crc{16,32*,_itu_t} find_{next,first}_{,zero_}bit "
	  "{,test_and_}{set,clear,change,test}_bit" },
	/* Formatting a message. */
	{ KF_LIBRARY,
	  "{,v}s{,n,cn}printf string{,_nocheck} hex_string pointer *printk* add_uevent_var "
	  "dev_{err,warn,info,notice} hex_dump_to_buffer print_hex_dump "
	  "audit_log_untrustedstring" },
	/* Copies to and from user space. */
	{ KF_LIBRARY,
	  "*copy_{to,from}_user* copy_user_* rep_movs_* copy{in,out} {get,put}_user_* "
	  "copy_{,page_,folio_}{to,from}_iter* copy_string{,s}_kernel strncpy_from_user "
	  "strnlen_user check_{object_size,heap_object}" },
	/* Containers and reference counts. */
	{ KF_LIBRARY,
	  "*list_{add,del,move,replace,splice}* rb_{erase,insert,next,first,prev,last}* "
	  "radix_tree_* xas_{start,load,store,find*,create*,descend} ida_free rhashtable_lookup* "
	  "rht_* jhash* refcount_* kref_* ref_tracker_* atomic*" },
	/* Socket buffers, which check their bounds for the caller. */
	{ KF_LIBRARY, "skb_{panic,over_panic,under_panic,put,push,pull} kfree_skb*" },
	/* Pages, buffers and inodes, which check their state for a file system. */
	{ KF_LIBRARY,
	  "folio_unlock unlock_page mark_buffer_dirty *{drop,inc,clear}_nlink iput {,fast_}dput "
	  "find_lock_entries truncate_inode_pages_{range,final} filemap_get_folio*" },
	/* Work items and threads, when they are queued, awaited or cancelled. */
	{ KF_LIBRARY,
	  "{,ieee80211_}queue_{,delayed_,rcu_}work{,_on} mod_delayed_work_on insert_work "
	  "flush_{work,delayed_work} start_flush_work {flush,drain,destroy}_workqueue "
	  "cancel_{,delayed_}work_{sync,timer} {try_to,work}_grab_pending get_work_pool "
	  "kthread_stop" },
	/* The same for timers, and the checks of both. */
	{ KF_LIBRARY,
	  "{add,mod}_timer {,try_to_}del_timer* timer_{delete,shutdown}* sk_stop_timer* "
	  "lock_timer_base hrtimer_{active,cancel,try_to_cancel} debug_object* debug_assert_init "
	  "{work,timer}_is_static_object" },
	/* The driver model and its files, which act for a driver. */
	{ KF_LIBRARY,
	  "kobject_* kobj_* klist_* sysfs_{remove,create,warn,unmerge}* kernfs_{remove,find}* "
	  "device_{add*,del,destroy,unregister,remove_*} {get,put}_device{,_parent} dpm_sysfs_*" },
	/* Taking a device out of its subsystem. */
	{ KF_LIBRARY,
	  "rollback_registered* unregister_netdev unregister_netdevice{,_queue,_many*} "
	  "i2c_del_adapter tty_unregister_device hwrng_unregister" },
	/* Talking to a device. */
	{ KF_LIBRARY,
	  "*usb_{submit,kill,free}_{urb,anchored_urbs} usb_start_wait_urb "
	  "usb_{control,bulk,interrupt}_msg* raw_{read,write}{b,w,l,q} logic_{in,out}{b,w,l} "
	  "io{read,write}{8,16,32,64}" },

	/* A hung task is named for who waits, not how. All who wait for the RTNL are one bug. */
	{ KF_WAITING,
	  "!rtnl_lock *_lock lock_{page,buffer,sock*,metapage} {,out_of_line_}wait_on_* bit_wait* "
	  "wait_*bit* folio_wait_* *fdatawait* pagecache_get_page do_read_cache_* wait_rcu_gp "
	  "rcu_barrier msleep* blk_mq_freeze_queue_wait submit_bio_wait wait_for_device_probe "
	  "*_wait_unused" },
	/* A leak is named for who wanted the object, not for who made it. */
	{ KF_CONSTRUCTORS,
	  "*alloc* skb_clone {,do_}read_cache_{page,folio}* pagecache_get_page idr_get_free "
	  "get_free_pages*" },
	/* Debug objects are checked when they are set up, and when their memory is freed. */
	{ KF_OBJECTS,
	  "vfree vunmap free_pages* free_unref_page* free_pcp_prepare device_release "
	  "init_timer_key *call_rcu* percpu_counter_* hrtimer_*" },
	/* A name that is taken is the fault of whoever chose it. */
	{ KF_REGISTRIES, "proc_{register,create*,mkdir*,symlink} device_register" },
	/* The locks that a worker takes stand for its work item. */
	{ KF_WORKERS, "process_one_work process_scheduled_works" },
	/* Ciphers and hashes branch on whatever bytes they are given. */
	{ KF_CRYPTO, "{aes,aesti,cipher,crypto,drbg,sha1,sha256,sha512,rng,jent,chksum}_*" },
};
/* clang-format on */

bool kf_function_is(const char *function, unsigned wanted)
{
	for (size_t i = 0; i < G_N_ELEMENTS(families); i++)
		if ((families[i].family & wanted) && kf_pattern_lists(families[i].names, function))
			return true;
	return false;
}
