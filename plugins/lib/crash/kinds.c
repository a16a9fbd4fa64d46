#include "lib/crash/kinds.h"

#include <glib.h>

#define BAD_ACCESS "bad-access in $F"
#define WARN_AT(PLACE) "WARNING: (?:CPU: \\d+ PID: -?\\d+ at |at |\\[.*\\] )?(?:\\S*/)?" PLACE
#define LOCKDEP(MESSAGE) "(?:WARNING|INFO|BUG): " MESSAGE

const char kf_opening_hint[] =
	"BUG|WARNING:|INFO:|UBSAN:|PANIC:|[Pp]anic|Oops| fault|fault:|Unable to handle|"
	"Internal error|"
	"divide error|invalid opcode|stack segment|unreferenced object|unregister_netdevice|"
	"list_(?:add|del)|usercopy:|VFS:|LOCKUP|SYZFAIL|SYZFATAL|fatal error:|stack overflow|"
	"Alignment trap|CFI failure";

/* clang-format off */
const kf_kind kf_kinds[] = {
	/* Sanitizers */
	{ "BUG: KASAN: (?:double-free or invalid-free|double-free|invalid-free)",
	  .title = "KASAN: invalid-free in $F", .alias = "invalid-free in $F",
	  .type = "KASAN-INVALID-FREE", .blame = KF_BLAME_OPENING, .options = "KASAN" },
	{ "BUG: KASAN: ([a-z-]+) (?:in|on address) ", "\\n(Read|Write) (?:of size|at addr)",
	  .title = "KASAN: $1 $4 in $F", .alias = BAD_ACCESS,
	  .blame = KF_BLAME_OPENING, .options = "KASAN" },
	{ "BUG: KASAN: ([a-z-]+) in (?!.* at addr)", .title = "KASAN: $1 in $F",
	  .blame = KF_BLAME_OPENING, .options = "KASAN", .cut_short = true },
	{ "BUG: KASAN: (.*)", .title = "KASAN: $1", .options = "KASAN", .cut_short = true },
	{ "BUG: KMSAN: (kernel-[a-z-]*infoleak[a-z-]*) in ",
	  .title = "KMSAN: $1 in $F", .alias = BAD_ACCESS, .type = "KMSAN-INFO-LEAK",
	  .blame = KF_BLAME_LISTING, .options = "KMSAN" },
	{ "BUG: KMSAN: ([a-z -]+?) in ",
	  .title = "KMSAN: $1 in $F", .alias = BAD_ACCESS,
	  .blame = KF_BLAME_LISTING, .skip = KF_CRYPTO, .options = "KMSAN" },
	{ "BUG: KCSAN: (data-race|assert: race) in (\\w+)\\S*(?: \\[\\w+\\])? / (\\w+)",
	  .title = "KCSAN: $1 in $2 / $3", .blame = KF_BLAME_LISTING, .options = "KCSAN" },
	{ "BUG: KCSAN: ([a-z: -]+?) in (\\w+)",
	  .title = "KCSAN: $1 in $2", .blame = KF_BLAME_LISTING, .options = "KCSAN" },
	{ "BUG: KFENCE: invalid free in ",
	  .title = "KFENCE: invalid free in $F", .alias = "invalid-free in $F",
	  .type = "KFENCE-INVALID-FREE", .blame = KF_BLAME_LISTING, .options = "KFENCE" },
	{ "BUG: KFENCE: memory corruption in ",
	  .title = "KFENCE: memory corruption in $F",
	  .type = "KFENCE-MEMORY-CORRUPTION", .blame = KF_BLAME_LISTING, .options = "KFENCE" },
	{ "BUG: KFENCE: ([a-z -]+?) in ",
	  .title = "KFENCE: $1 in $F", .alias = BAD_ACCESS,
	  .blame = KF_BLAME_LISTING, .options = "KFENCE" },
	{ "UBSAN: Undefined behaviour in ",
	  .title = "UBSAN: undefined-behaviour in $F", .type = "UBSAN", .options = "UBSAN" },
	{ "UBSAN: (array-index-out-of-bounds) in ",
	  .title = "UBSAN: $1 in $F", .alias = BAD_ACCESS,
	  .type = "MEMORY_SAFETY_UBSAN", .options = "UBSAN UBSAN_BOUNDS" },
	{ "UBSAN: (shift-out-of-bounds) in ",
	  .title = "UBSAN: $1 in $F", .type = "UBSAN", .options = "UBSAN UBSAN_SHIFT" },
	{ "UBSAN: ([a-z -]+?) in \\S+:\\d",
	  .title = "UBSAN: $1 in $F", .type = "UBSAN", .options = "UBSAN" },
	{ "BUG: memory leak$|unreferenced object (?:\\(percpu\\) )?0x",
	  .title = "memory leak in $F", .type = "LEAK", .blame = KF_BLAME_LISTING,
	  .skip = KF_CONSTRUCTORS, .options = "DEBUG_KMEMLEAK" },

	/* Faults */
	{ "BUG: (?:unable to handle )?kernel NULL pointer dereference|"
	  "Unable to handle kernel NULL pointer dereference|BUG: Kernel NULL pointer dereference",
	  .title = "BUG: unable to handle kernel NULL pointer dereference in $F",
	  .alias = BAD_ACCESS, .type = "NULL-POINTER-DEREFERENCE" },
	{ "BUG: unable to handle (?:kernel paging request|page fault)|"
	  "Unable to handle kernel (?:paging request|pointer dereference|data access|"
	  "instruction fetch)",
	  .title = "BUG: unable to handle kernel paging request in $F",
	  .alias = BAD_ACCESS, .type = "MEMORY_SAFETY_BUG" },
	{ "Unable to handle kernel ([a-z -]+?)(?: without| outside| at virtual)",
	  .title = "BUG: unable to handle kernel $1 in $F", .alias = BAD_ACCESS },
	{ "general protection fault(?:[:,] | .*\\[#\\d+\\])",
	  .title = "general protection fault in $F", .alias = BAD_ACCESS, .type = "DoS" },
	{ "stack segment: [0-9a-f]{4}",
	  .title = "stack segment fault in $F", .type = "DoS" },
	{ "(divide error|invalid opcode): [0-9a-f]{4}", .title = "$1 in $F", .type = "DoS" },
	{ "(Unhandled fault|Unhandled prefetch abort|Alignment trap): (?!\\S+ \\(\\d+\\) PC)",
	  .title = "$1 in $F", .alias = BAD_ACCESS, .type = "DoS" },
	{ "CFI failure at ", .title = "CFI failure in $F", .type = "DoS" },
	{ "Internal error: ", .title = "Internal error in $F", .alias = BAD_ACCESS, .type = "DoS" },
	{ "PANIC: double fault", .title = "PANIC: double fault in $F", .type = "DoS" },
	{ "BUG: (?:\\w+ )?stack guard page was hit",
	  .title = "BUG: stack guard page was hit in $F", .alias = "stack-overflow in $F",
	  .blame = KF_BLAME_ENTRY },

	/* BUG(), and the checks that end in it */
	{ "list_(?:add|del) (?:corruption|double add)", "kernel BUG at",
	  .title = "BUG: corrupted list in $F", .alias = BAD_ACCESS,
	  .type = "MEMORY_SAFETY_BUG", .options = "DEBUG_LIST" },
	{ "kernel BUG at lib/list_debug\\.c",
	  .title = "BUG: corrupted list in $F", .alias = BAD_ACCESS,
	  .type = "MEMORY_SAFETY_BUG", .options = "DEBUG_LIST" },
	{ "usercopy: [Kk]ernel memory \\w+ attempt|kernel BUG at mm/usercopy\\.c",
	  .title = "BUG: bad usercopy in $F", .type = "BUG", .options = "HARDENED_USERCOPY" },
	{ "rust_kernel: panicked at ", "panicked at .*\\n(.+)", .title = "$4 in $F" },
	{ "[Kk]ernel BUG (?:at \\S+:\\d+|at [0-9a-f]+ |\\[#)",
	  .title = "kernel BUG in $F", .type = "BUG" },

	/* WARN(). Those in a checker are named for what it checks. */
	{ WARN_AT("lib/refcount\\.c:"),
	  .title = "WARNING: refcount bug in $F", .type = "REFCOUNT_WARNING" },
	{ "refcount_t \\w+ at ",
	  .title = "WARNING: refcount bug in $F", .type = "REFCOUNT_WARNING" },
	{ WARN_AT("lib/debugobjects\\.c:"),
	  .title = "WARNING: ODEBUG bug in $F", .type = "WARNING", .skip = KF_OBJECTS,
	  .options = "DEBUG_OBJECTS" },
	{ WARN_AT("kernel/locking/lockdep\\.c:"),
	  .title = "WARNING: locking bug in $F", .type = "LOCKDEP", .options = "LOCKDEP" },
	{ WARN_AT("mm/usercopy\\.c:"),
	  .title = "WARNING: bad usercopy in $F", .type = "WARNING",
	  .options = "HARDENED_USERCOPY" },
	{ WARN_AT("lib/kobject\\.c:\\d+ (?:at )?kobject_(?:add|init)"),
	  .title = "WARNING: kobject bug in $F", .type = "WARNING", .skip = KF_REGISTRIES },
	{ WARN_AT("fs/proc/generic\\.c:\\d+ (?:at )?proc_register"),
	  .title = "WARNING: proc registration bug in $F", .type = "WARNING",
	  .skip = KF_REGISTRIES },
	{ WARN_AT("mm/(?:slab_common|util|slub)\\.c:\\d+ (?:at )?_*(?:kmalloc_slab|kvmalloc)"),
	  .title = "WARNING: kmalloc bug in $F", .type = "WARNING" },
	{ WARN_AT("mm/vmalloc\\.c:\\d+ (?:at )?__vmalloc_node_range"),
	  .title = "WARNING: zero-size vmalloc in $F", .type = "WARNING" },
	{ WARN_AT("drivers/usb/core/urb\\.c:\\d+ (?:at )?usb_submit_urb"),
	  .title = "WARNING in $F/usb_submit_urb", .type = "WARNING" },
	{ "WARNING: CPU: \\d+ PID: -?\\d+|WARNING: (?:at )?\\S+:\\d+ |WARNING: .*:\\d+ at \\w",
	  .title = "WARNING in $F", .type = "WARNING" },

	/* Lockdep and the other lock checkers */
	{ LOCKDEP("\\S+-(?:safe|irq-safe) -> \\S+ lock order detected"),
	  .title = "possible deadlock in $F", .type = "LOCKDEP",
	  .blame = KF_BLAME_LOCK, .after = "which became \\S+-safe at:",
	  .options = "PROVE_LOCKING" },
	{ LOCKDEP("possible (?:circular locking|recursive locking|irq lock inversion)"),
	  .title = "possible deadlock in $F", .type = "LOCKDEP",
	  .blame = KF_BLAME_LOCK, .skip = KF_WORKERS, .options = "PROVE_LOCKING" },
	{ LOCKDEP("inconsistent lock state"),
	  .title = "inconsistent lock state in $F", .type = "LOCKDEP", .options = "PROVE_LOCKING" },
	{ "INFO: suspicious RCU usage",
	  .title = "INFO: suspicious RCU usage in $F", .options = "PROVE_RCU" },
	{ "WARNING: suspicious RCU usage",
	  .title = "WARNING: suspicious RCU usage in $F", .type = "LOCKDEP",
	  .options = "PROVE_RCU" },
	{ "(WARNING|BUG): (lock held when returning to user space)",
	  .title = "$1: $2 in $F", .type = "LOCKDEP", .blame = KF_BLAME_LOCK, .stackless = true,
	  .options = "LOCKDEP" },
	{ "(WARNING|BUG): (bad unlock balance|held lock freed)",
	  .title = "$1: $2 in $F", .type = "LOCKDEP", .blame = KF_BLAME_LOCK,
	  .options = "LOCKDEP" },
	{ "(WARNING|BUG): .* still has locks held",
	  .title = "$1: still has locks held in $F", .type = "LOCKDEP",
	  .blame = KF_BLAME_LOCK, .options = "LOCKDEP" },
	{ "(WARNING|BUG): Nested lock was not taken",
	  .title = "$1: nested lock was not taken in $F", .type = "LOCKDEP",
	  .blame = KF_BLAME_LOCK, .options = "LOCKDEP" },
	{ "BUG: Invalid wait context",
	  .title = "WARNING: locking bug in $F", .type = "LOCKDEP", .options = "PROVE_LOCKING" },
	{ "INFO: trying to register non-static key",
	  .title = "INFO: trying to register non-static key in $F", .options = "LOCKDEP" },
	{ "BUG: (MAX_\\w+ too low!)",
	  .title = "BUG: $1", .blame = KF_BLAME_NOTHING, .options = "LOCKDEP" },
	{ "BUG: ((?:spinlock|rwlock) [a-zA-Z ]+?) on CPU",
	  .title = "BUG: $1 in $F", .type = "LOCKDEP", .options = "DEBUG_SPINLOCK" },
	{ "BUG: using (\\w+)\\(\\) in preemptible",
	  .title = "BUG: using $1() in preemptible code in $F", .type = "LOCKDEP",
	  .options = "DEBUG_PREEMPT" },
	{ "BUG: sleeping function called from invalid context",
	  .title = "BUG: sleeping function called from invalid context in $F",
	  .type = "ATOMIC_SLEEP", .options = "DEBUG_ATOMIC_SLEEP" },
	{ "BUG: scheduling while atomic",
	  .title = "BUG: scheduling while atomic in $F", .type = "ATOMIC_SLEEP" },
	{ "BUG: workqueue leaked (?:lock or atomic|atomic, lock or RCU)", "last function: (\\w+)",
	  .title = "BUG: workqueue leaked lock or atomic in $4", .blame = KF_BLAME_NOTHING },

	/* Hangs and stalls */
	{ "INFO: task .* blocked (?:in I/O wait )?for more than|INFO: task \\S*[^ -~]",
	  .title = "INFO: task hung in $F", .alias = "hang in $F", .type = "HANG",
	  .skip = KF_WAITING, .options = "DETECT_HUNG_TASK" },
	{ "INFO: task .* can't die for more than",
	  .title = "INFO: task can't die in $F", .alias = "hang in $F", .type = "HANG",
	  .skip = KF_WAITING, .options = "DETECT_HUNG_TASK" },
	{ "INFO: rcu_\\w+ (?:self-)?detected (?:expedited )?stall",
	  .title = "INFO: rcu detected stall in $F", .alias = "stall in $F", .type = "HANG",
	  .blame = KF_BLAME_ENTRY },
	{ "BUG: soft lockup",
	  .title = "BUG: soft lockup in $F", .alias = "stall in $F", .type = "HANG",
	  .blame = KF_BLAME_ENTRY, .options = "SOFTLOCKUP_DETECTOR" },
	{ "Watchdog detected hard LOCKUP",
	  .title = "BUG: hard lockup in $F", .alias = "stall in $F", .type = "HANG",
	  .blame = KF_BLAME_ENTRY, .options = "HARDLOCKUP_DETECTOR" },
	{ "BUG: workqueue lockup",
	  .title = "BUG: workqueue lockup", .blame = KF_BLAME_NOTHING, .options = "WQ_WATCHDOG" },
	{ "unregister_netdevice: waiting for \\S+ to become free",
	  .title = "unregister_netdevice: waiting for DEV to become free", .type = "DoS",
	  .blame = KF_BLAME_NOTHING },

	/* Memory management and file systems */
	{ "BUG: Bad page state", .title = "BUG: Bad page state in $F",
	  .blame = KF_BLAME_LISTING, .after = "page last allocated", .skip = KF_CONSTRUCTORS },
	{ "BUG: (Bad page map|Bad page cache)", .title = "BUG: $1" },
	{ "BUG: (Bad rss-counter state|non-zero \\w+ on freeing mm)",
	  .title = "BUG: $1", .blame = KF_BLAME_NOTHING },
	{ "BUG \\S+ \\((?:Not tainted|Tainted:.*)\\): (?!kasan:)(.+)",
	  .title = "BUG: $1", .type = "DoS", .options = "SLUB_DEBUG" },
	{ "BUG: Dentry .* still in use \\(-?\\d+\\) (\\[unmount of .*\\])",
	  .title = "BUG: Dentry still in use in unmount", .alias = "BUG: Dentry still in use $1",
	  .blame = KF_BLAME_NOTHING },
	{ "VFS: Close: file count is 0",
	  .title = "VFS: Close: file count is zero (use-after-free)", .type = "DoS",
	  .blame = KF_BLAME_NOTHING },
	{ "VFS: Busy inodes after unmount",
	  .title = "VFS: Busy inodes after unmount (use-after-free)", .type = "DoS",
	  .blame = KF_BLAME_NOTHING },

	/* The unwinder */
	{ "WARNING: kernel stack regs at [0-9a-f]+ in .* has bad '(\\w+)' value",
	  .title = "WARNING: kernel stack regs has bad '$1' value", .blame = KF_BLAME_NOTHING },
	{ "WARNING: kernel stack (regs|frame pointer) at .* has bad",
	  .title = "WARNING: kernel stack $1 has bad value", .blame = KF_BLAME_NOTHING },

	/* Panics */
	{ "Kernel panic - not syncing: stack-protector: Kernel stack is corrupted",
	  .title = "kernel panic: stack is corrupted in $F", .type = "DoS",
	  .blame = KF_BLAME_OPENING, .stackless = true, .options = "STACKPROTECTOR" },
	{ "Kernel panic - not syncing: corrupted stack end",
	  .title = "kernel panic: corrupted stack end in $F", .alias = "stack-overflow in $F",
	  .type = "DoS", .blame = KF_BLAME_ENTRY, .options = "SCHED_STACK_END_CHECK" },
	{ "Kernel panic - not syncing: [Kk]ernel stack overflow",
	  .title = "kernel stack overflow in $F", .alias = "stack-overflow in $F",
	  .type = "DoS", .blame = KF_BLAME_ENTRY },
	{ "Kernel panic - not syncing: (Attempted to kill init!|Couldn't open N_TTY ldisc)",
	  .title = "kernel panic: $1", .type = "DoS", .blame = KF_BLAME_NOTHING },
	/* These follow a report, which must have been lost. */
	{ "Kernel panic - not syncing: ((?:hung_task|softlockup|Fatal exception).*|"
	  ".*panic_on_warn set)",
	  .title = "kernel panic: $1", .type = "DoS", .cut_short = true },
	{ "Kernel panic - not syncing: (.+)",
	  .title = "kernel panic: $1", .type = "DoS", .blame = KF_BLAME_NOTHING },

	/* What shares a console with the kernel: the Trusty secure OS, and the fuzzer itself. */
	{ "trusty: panic .*ASSERT FAILED at \\(.*?\\): *(.*)",
	  .title = "trusty: ASSERT FAILED: $1", .type = "DoS", .blame = KF_BLAME_NOTHING },
	{ "trusty: panic .*?\\): (.+)",
	  .title = "trusty: panic: $1", .type = "DoS", .blame = KF_BLAME_NOTHING },
	{ "(SYZFAIL|SYZFATAL): (.+)",
	  .title = "$1: $2", .type = "SYZ_FAILURE", .blame = KF_BLAME_NOTHING },
	{ "^fatal error: ", "\\n(?:runtime stack:|goroutine \\d+ )",
	  .title = "go runtime error", .type = "DoS", .blame = KF_BLAME_NOTHING },

	/* Anything else. Drivers and programs say WARNING and INFO when all is well, too. */
	{ "(?:^|Oops: )([a-zA-Z][\\w -]+?): [0-9a-f]{4} \\[#\\d+\\]",
	  .title = "$1 in $F", .type = "DoS" },
	{ "(?<![\\w-])BUG: (.+)", .title = "BUG: $1" },
	{ "^(?:\\[ )?((?:WARNING|INFO): (?!lockdep is turned off|NMI handler|Stall ended|"
	  "can't (?:access|dereference) |stack (?:going|recursion)).+)",
	  .title = "$1", .needs_trace = true },
	{ .opening = NULL },
};

const kf_kind kf_reboot = {
	"(?m)^(?:SeaBIOS \\(version|Decompressing Linux\\.\\.\\.|Booting the kernel\\b|"
	"\\[ +0\\.0+\\](?:\\[ +T0\\])? Booting Linux on physical CPU)",
	.title = "unexpected kernel reboot", .type = "REBOOT", .blame = KF_BLAME_NOTHING,
};

/* For kinds whose type depends on the title. */
static const struct {
	const char *title, *type;
} types[] = {
	{ "^KASAN: \\S*use-after-free Write", "KASAN-USE-AFTER-FREE-WRITE" },
	{ "^KASAN: \\S*use-after-free", "KASAN-USE-AFTER-FREE-READ" },
	{ "^KASAN: null-ptr-deref Write", "KASAN-NULL-POINTER-DEREFERENCE-WRITE" },
	{ "^KASAN: null-ptr-deref", "KASAN-NULL-POINTER-DEREFERENCE-READ" },
	{ "^KASAN: \\S+ Write", "KASAN-WRITE" },
	{ "^KASAN: ", "KASAN-READ" },
	{ "^KFENCE: use-after-free write", "KFENCE-USE-AFTER-FREE-WRITE" },
	{ "^KFENCE: use-after-free", "KFENCE-USE-AFTER-FREE-READ" },
	{ "^KFENCE: \\S+ write", "KFENCE-WRITE" },
	{ "^KFENCE: ", "KFENCE-READ" },
	{ "^KMSAN: use-after-free", "KMSAN-USE-AFTER-FREE-READ" },
	{ "^KMSAN: ", "KMSAN-UNINIT-VALUE" },
	{ "^KCSAN: assert", "KCSAN-ASSERT" },
	{ "^KCSAN: ", "KCSAN-DATARACE" },
	{ "^WARNING: (?!kernel stack)", "WARNING" },
};
/* clang-format on */

const kf_kind *kf_kind_find(const kf_kind *from, const char *line, kf_groups *groups)
{
	if (!kf_pattern_match(kf_opening_hint, line, NULL))
		return NULL;
	for (const kf_kind *kind = from; kind->opening; kind++)
		if (kf_pattern_match(kind->opening, line, groups))
			return kind;
	return NULL;
}

const char *kf_kind_type(const kf_kind *kind, const char *title)
{
	for (size_t i = 0; !kind->type && i < G_N_ELEMENTS(types); i++)
		if (kf_pattern_match(types[i].title, title, NULL))
			return types[i].type;
	return kind->type ? kind->type : "";
}
