import base64
import quopri
import textwrap

from support.crashes import CPU, RULE, SYSCALL, USE_AFTER_FREE, frames, oops, stamped, trace

TITLE = "KASAN: use-after-free Read in demo_read"
WARN = "WARNING: CPU: 0 PID: 71 at "
TIMER = ("update_process_times", "hrtimer_interrupt", "asm_sysvec_apic_timer_interrupt")
ACQUIRE = "demo/71 is trying to acquire lock:\nffff8880 (&a){+.+.}-{3:3}, at: %s+0x1/0x9\n"
HOLDING = "\nbut task is already holding lock:\nffff8881 (&b){+.+.}-{3:3}, at: demo_outer+0x1/0x9\n"
CIRCULAR = "WARNING: possible circular locking dependency detected\n"

# The title, the type, the options that are needed, and the log.
KINDS = [
    (TITLE, "KASAN-USE-AFTER-FREE-READ", "KASAN", USE_AFTER_FREE),
    (
        "KASAN: stack-out-of-bounds Write in demo_fill",
        "KASAN-WRITE",
        "KASAN KASAN_STACK",
        "BUG: KASAN: stack-out-of-bounds in memcpy+0x1/0x9\nWrite of size 9 at addr ffff8880\n"
        + trace("kasan_report", "memcpy", "demo_fill"),
    ),
    (
        "KASAN: invalid-free in demo_close",
        "KASAN-INVALID-FREE",
        "KASAN",
        "BUG: KASAN: double-free in kfree+0x1/0x9\n" + trace("kfree", "demo_close"),
    ),
    (
        "KMSAN: kernel-infoleak in demo_get",
        "KMSAN-INFO-LEAK",
        "KMSAN",
        "BUG: KMSAN: kernel-infoleak in _copy_to_user+0x1/0x9\n"
        + frames("_copy_to_user", "demo_get", *SYSCALL),
    ),
    (
        "KCSAN: data-race in demo_get / demo_set",
        "KCSAN-DATARACE",
        "KCSAN",
        "BUG: KCSAN: data-race in demo_get / demo_set\n\nwrite to 0xffff8880 of 4 bytes:\n"
        + frames("demo_set", *SYSCALL),
    ),
    (
        "KFENCE: use-after-free write in demo_set",
        "KFENCE-USE-AFTER-FREE-WRITE",
        "KFENCE",
        "BUG: KFENCE: use-after-free write in demo_set+0x1/0x9\n\n" + frames("demo_set", *SYSCALL),
    ),
    (
        "UBSAN: shift-out-of-bounds in demo_mask",
        "UBSAN",
        "UBSAN UBSAN_SHIFT",
        "UBSAN: shift-out-of-bounds in drivers/demo/core.c:9:4\n"
        + trace("ubsan_epilogue", "__ubsan_handle_shift_out_of_bounds", "demo_mask"),
    ),
    (
        "memory leak in demo_open",
        "LEAK",
        "DEBUG_KMEMLEAK",
        "unreferenced object 0xffff888001234560 (size 32):\n  backtrace:\n"
        + frames("kmalloc_trace", "demo_alloc_state", "demo_open"),
    ),
    (
        "general protection fault in demo_read",
        "DoS",
        "",
        oops(
            "Oops: general protection fault, probably for non-canonical address 0xdead: 0000 [#1]",
            *("some_new_part_of_lockdep", "lock_acquire", "_raw_spin_lock", "demo_read"),
        ),
    ),
    (
        "BUG: unable to handle kernel NULL pointer dereference in demo_read",
        "NULL-POINTER-DEREFERENCE",
        "",
        oops("BUG: kernel NULL pointer dereference, address: 08\nOops: 0000 [#1]", "demo_read"),
    ),
    (
        "BUG: corrupted list in demo_unlink",
        "MEMORY_SAFETY_BUG",
        "DEBUG_LIST",
        oops(
            "list_del corruption, ffff8880->next is NULL\nkernel BUG at lib/list_debug.c:52!",
            *("__list_del_entry_valid", "demo_unlink"),
        ),
    ),
    (
        "kernel BUG in demo_send",
        "BUG",
        "",
        oops(
            "kernel BUG at net/core/skbuff.c:9!\ninvalid opcode: 0000 [#1]", "skb_put", "demo_send"
        ),
    ),
    ("WARNING in demo_set", "WARNING", "", oops(WARN + "a/b.c:1 demo_set+0x1/0x9", "demo_set")),
    (
        "WARNING in sys_demo",
        "WARNING",
        "",
        oops("WARNING: a/b.c:1 at __x64_sys_demo+0x1/0x9, CPU#0: demo/71", "__x64_sys_demo"),
    ),
    (
        "WARNING: refcount bug in demo_put",
        "REFCOUNT_WARNING",
        "",
        oops(WARN + "lib/refcount.c:28 f+0x1/0x9", "refcount_warn_saturate", "demo_put"),
    ),
    (
        "possible deadlock in demo_inner",
        "LOCKDEP",
        "PROVE_LOCKING",
        CIRCULAR + ACQUIRE % "demo_inner" + HOLDING + trace("lock_acquire", "demo_inner"),
    ),
    (
        "possible deadlock in demo_outer",
        "LOCKDEP",
        "PROVE_LOCKING",
        CIRCULAR + ACQUIRE % "__might_fault" + HOLDING + trace("lock_acquire", "demo_copy"),
    ),
    (
        "BUG: sleeping function called from invalid context in demo_irq",
        "ATOMIC_SLEEP",
        "DEBUG_ATOMIC_SLEEP",
        "BUG: sleeping function called from invalid context at mm/slab.h:1\n"
        + trace("__might_resched", "__kmalloc", "demo_irq"),
    ),
    (
        "INFO: task hung in demo_wait",
        "HANG",
        "DETECT_HUNG_TASK",
        "INFO: task demo:71 blocked for more than 143 seconds.\n"
        + trace("__schedule", "schedule", "wait_for_completion", "demo_wait"),
    ),
    (
        "INFO: rcu detected stall in demo_ioctl",
        "HANG",
        "",
        "rcu: INFO: rcu_preempt self-detected stall on CPU\n"
        + trace("rcu_dump_cpu_stacks", *TIMER, "demo_step", "demo_loop", "demo_ioctl"),
    ),
    (
        "BUG: soft lockup in demo_work",
        "HANG",
        "SOFTLOCKUP_DETECTOR",
        oops(
            "watchdog: BUG: soft lockup - CPU#0 stuck", "demo_step", "demo_work", "process_one_work"
        ),
    ),
    (
        "kernel panic: demo: bad slot NUM at ADDR",
        "DoS",
        "",
        "Kernel panic - not syncing: demo: bad slot 12 at 0xffff888001234560\n",
    ),
    (
        "attempt to add with overflow in <demo::queue::Queue>::push",
        "",
        "",
        oops(
            "rust_kernel: panicked at demo/queue.rs:7:9:\nattempt to add with overflow\n"
            "kernel BUG at rust/helpers/bug.c:7!",
            *("rust_helper_BUG", "_RNvMs0_NtCs1a_4demo5queueNtB5_5Queue4push"),
        ),
    ),
    ("unexpected kernel reboot", "REBOOT", "", "[   50.000001] demo: ready\nBooting the kernel.\n"),
]

PAGING = "Unable to handle kernel paging request at virtual address 00001000\n"
ARCHITECTURES = {
    "amd64": oops("BUG: unable to handle page fault for address: 1000", "memcpy", "demo_read"),
    "386": "BUG: unable to handle kernel paging request at 1000\nEIP: memcpy+0x1/0x9\n"
    + "Call Trace:\n ? demo_stale+0x1/0x9\n demo_read+0x1/0x9\n",
    "arm64": PAGING
    + "Internal error: Oops: 96000004 [#1] SMP\npstate: 60400005\npc : __memcpy+0x1/0x9\n"
    + "Call trace:\n __memcpy+0x1/0x9 (P)\n demo_read+0x1/0x9 [demo]\n",
    "arm": PAGING
    + "PC is at memcpy+0x1/0x9\nFlags: nzCv  Mode SVC_32\n"
    + "[<80100000>] (memcpy) from [<80200000>] (demo_read+0x1/0x9)\n"
    + "[<80200000>] (demo_read) from [<80300000>] (vfs_read+0x1/0x9)\n",
    "riscv64": PAGING + "epc : __memcpy+0x1/0x9\nCall Trace:\n[<ffffffff8020>] demo_read+0x1/0x9\n",
    "ppc64le": "BUG: Unable to handle kernel data access on read at 0x1000\n"
    + "NIP [c000000000100000] memcpy+0x1/0x9\nCall Trace:\n"
    + "[c0000001] [c0000002] demo_stale+0x1/0x9 (unreliable)\n"
    + "[c0000003] [c0000004] demo_read+0x1/0x9\n",
    "s390x": "Unable to handle kernel pointer dereference in virtual kernel address space\n"
    + "Krnl PSW : 0704e001 00001000 (memcpy+0x1/0x9)\n"
    + "Call Trace:\n([<0000000000200000>] demo_read+0x1/0x9)\n",
}

MAIL_BODY = f"""Hello,

The kernel said:
{TITLE}

HEAD commit:    0123456789ab Merge the demo tree
git tree:       upstream
console output: https://bot.example.org/log.txt?x=1
kernel config:  https://bot.example.org/.config?x=2
dashboard link: https://bot.example.org/bug?extid=abc
compiler:       Debian clang version 15.0.6
userspace arch: i386
syz repro:      https://bot.example.org/repro.syz?x=3
C reproducer:   https://bot.example.org/repro.c?x=4

Reported-by: bot+abc@example.org

{USE_AFTER_FREE}
---
This report is generated by a bot.
"""
HEADER = "From: bot@example.org\nSubject: [syzbot] WARNING: not the title\nMIME-Version: 1.0\n"


def parse(kflow, *logs):
    return kflow.tools("parse-crash", [{"Log": log} for log in logs])


def functions(stack):
    return [frame["Function"] for frame in stack]


def test_each_kind_of_report(kflow):
    found = parse(kflow, *(log for *_, log in KINDS))
    assert [(c["Title"], c["Type"], " ".join(c["NeededConfigs"])) for c in found] == [
        kind[:3] for kind in KINDS
    ]
    assert [c["Title"] for c in found if c["Corrupted"] or not c["Crashed"]] == []


def test_each_architecture(kflow):
    found = parse(kflow, *ARCHITECTURES.values())
    assert [crash["Arch"] for crash in found] == list(ARCHITECTURES)
    assert {(crash["Title"], crash["Corrupted"]) for crash in found} == {
        ("BUG: unable to handle kernel paging request in demo_read", False)
    }


def test_the_stacks_of_a_use_after_free(kflow):
    (crash,) = parse(kflow, "demo: booted\n" + USE_AFTER_FREE + "demo: still here\n")
    assert crash["Frames"][:2] == [
        {"Function": "demo_peek", "File": "drivers/demo/demo.h", "Line": 8, "Inline": True},
        {"Function": "demo_read", "File": "drivers/demo/core.c", "Line": 31, "Inline": False},
    ]
    assert functions(crash["Frames"])[2:] == ["demo_ioctl", *SYSCALL]
    assert functions(crash["AllocFrames"]) == ["demo_open"]
    assert functions(crash["FreeFrames"]) == ["kfree", "demo_close"]
    assert crash["AltTitles"] == ["bad-access in demo_read"]
    assert crash["GuiltyFile"] == "drivers/demo/core.c"
    assert crash["Report"] == USE_AFTER_FREE
    assert (crash["Sanitizer"], crash["KernelVersion"]) == ("KASAN", "6.1.0-demo")


def test_both_sides_of_a_race(kflow):
    (crash,) = parse(
        kflow,
        "BUG: KCSAN: data-race in demo_get / demo_set\n\nwrite to 0xffff8880 of 4 bytes:\n"
        + frames("demo_set", "demo_work")
        + "\nread to 0xffff8880 of 4 bytes:\n"
        + frames("demo_get", "demo_ioctl"),
    )
    assert functions(crash["Frames"]) == ["demo_set", "demo_work"]
    assert functions(crash["OtherFrames"]) == ["demo_get", "demo_ioctl"]


def test_whatever_loggers_put_around_the_lines(kflow):
    prefixes = [
        "[   12.000345] ",
        "[   12.000345][   T71] ",
        "<3>[   12.000345] ",
        "kern  :err   : [   12.000345] ",
        "[Tue Mar  4 10:00:00 2025] ",
        "[  +0.000012] ",
        "2025-03-04T10:00:00,000345+00:00 ",
        "Mar  4 10:00:00 box kernel: ",
        "Mar 04 10:00:00 box kernel: [   12.000345] ",
        "2025-03-04T10:00:00+0000 box kernel: ",
        "[   12.000345] box kernel: ",
        "3,812,12000345,-;",
        "\x1b[32m[   12.000345] \x1b[0m",
        "> ",
        ">> ",
        "> > [   12.000345] ",
    ]
    logs = [textwrap.indent(USE_AFTER_FREE, prefix, lambda _: True) for prefix in prefixes]
    logs += [USE_AFTER_FREE.replace("\n", ending) for ending in ("\r\n", "\r\r\n", "\r")]
    logs += ["\ufeff" + USE_AFTER_FREE, USE_AFTER_FREE.replace(" ", "\u00a0")]
    clean, *others = parse(kflow, USE_AFTER_FREE, *logs)
    for log, crash in zip(logs, others, strict=True):
        assert crash == clean, log[:40]


def test_a_report_that_is_indented_as_in_a_commit_message(kflow):
    clean, crash = parse(kflow, USE_AFTER_FREE, textwrap.indent(USE_AFTER_FREE, "    "))
    assert crash | {"Report": ""} == clean | {"Report": ""}


def test_other_callers_lines_are_left_out(kflow):
    ours = stamped(USE_AFTER_FREE).splitlines(keepends=True)
    theirs = stamped(trace("should_fail", "other_work") * 9, "T99").splitlines(keepends=True)
    mixed = "".join(a + b + "executing program\n" for a, b in zip(ours, theirs, strict=False))
    clean, crash = parse(kflow, USE_AFTER_FREE, mixed)
    assert crash["Report"].removeprefix(RULE) == clean["Report"].removeprefix(RULE)
    assert crash["Frames"] == clean["Frames"]


def test_the_first_of_two_crashes(kflow):
    first = oops(WARN + "a/b.c:1 demo_set+0x1/0x9", "demo_set")
    (crash,) = parse(kflow, first + USE_AFTER_FREE)
    assert crash["Title"] == "WARNING in demo_set"
    assert "KASAN" not in crash["Report"] and not crash["FreeFrames"]


def test_a_mail_in_each_encoding(kflow):
    body = MAIL_BODY.encode()
    flowed = MAIL_BODY.replace("0x40 drivers", "0x40  \ndrivers").replace("link: ", "link:  \n")
    encoded = "Content-Transfer-Encoding: "
    found = parse(
        kflow,
        f"{HEADER}\n{MAIL_BODY}",
        f"From bot Tue Mar  4 10:00:00 2025\n{HEADER}\n{MAIL_BODY}".replace("\n", "\r\n"),
        f"{HEADER}{encoded}quoted-printable\n\n{quopri.encodestring(body).decode()}",
        f"\ufeff{HEADER}{encoded}base64\n\n{base64.encodebytes(body).decode()}",
        f"{HEADER}Content-Type: text/plain; format=flowed; delsp=yes\n\n{flowed}",
        f"{HEADER}\nThe bot wrote:\n{textwrap.indent(MAIL_BODY, '> ', lambda _: True)}\nThanks.\n",
        f'{HEADER}Content-Type: multipart/mixed; boundary="b"\n\n--b\n\nSee the log.\n--b\n'
        f"{encoded}base64\n\n{base64.encodebytes(body).decode()}--b--\n",
        MAIL_BODY,
    )
    assert found[1:] == found[:-1]
    assert (
        found[0].items()
        >= {
            "Title": TITLE,
            "Report": USE_AFTER_FREE,
            "Arch": "amd64",
            "Compat": True,
            "KernelCommit": "0123456789ab",
            "KernelTree": "upstream",
            "KernelCompiler": "Debian clang version 15.0.6",
            "ReportedBy": "bot+abc@example.org",
            "DashboardURL": "https://bot.example.org/bug?extid=abc",
            "ConfigURL": "https://bot.example.org/.config?x=2",
            "ReproSyzURL": "https://bot.example.org/repro.syz?x=3",
            "ReproCURL": "https://bot.example.org/repro.c?x=4",
            "ConsoleURL": "https://bot.example.org/log.txt?x=1",
        }.items()
    )


def test_logs_without_a_crash(kflow):
    logs = [
        "",
        "\n\n",
        "[    0.000000] Command line: panic=1 panic_on_warn=1 oops=panic\n",
        "Booting the kernel.\n[    0.000000] Linux version 6.1.0\n[    2.000000] demo: ready\n",
        "[    9.000000] reboot: Restarting system\nBooting the kernel.\n",
        "WARNING: this mount option is deprecated\nINFO: all is well\nDEBUG: really\n",
        "traps: demo[71] general protection fault ip:401000 sp:7ffc error:0 in demo[400000+1000]\n",
        "FAULT_INJECTION: forcing a failure.\n" + trace("should_fail", "demo_open"),
        "WARNING: can't access registers at asm_demo_interrupt+0x1/0x9\n",
        "demo.c:1:10: fatal error: demo.h: No such file or directory\n",
    ]
    for log, crash in zip(logs, parse(kflow, *logs), strict=True):
        assert (crash["Crashed"], crash["Title"], crash["Frames"]) == (False, "", []), log


def test_damaged_reports_say_what_is_wrong(kflow):
    opening = WARN + "a/b.c:1 demo_set+0x1/0x9\n"
    cases = {
        "no stack trace": opening + CPU,
        "before any function": f"{opening}Call Trace:\n{frames('dump_stack', 'panic')}",
        "another report": opening + USE_AFTER_FREE,
        "another task": opening + "FAULT_INJECTION: forcing a failure.\n" + trace("demo_open"),
        "dropped": opening + "** 9 printk messages dropped **\n" + trace("demo_set"),
        "missing": "Kernel panic - not syncing: Fatal exception\n",
    }
    for reason, crash in zip(cases, parse(kflow, *cases.values()), strict=True):
        assert crash["Crashed"] and crash["Corrupted"] and reason in crash["CorruptedReason"]


def test_the_guilty_file(kflow):
    stacks = {
        "drivers/demo/core.c": ["a include/linux/list.h", "b mm/slub.c", "c drivers/demo/core.c"],
        "fs/demofs/inode.c": ["a fs/buffer.c", "b fs/demofs/inode.c", "c fs/open.c"],
        "virt/kvm/demo.c": ["a arch/x86/kvm/../../../virt/kvm/demo.c", "b fs/ioctl.c"],
        "lib/demo.c": ["a lib/demo.c", "b kernel/workqueue.c"],
    }
    logs = [oops("divide error: 0000 [#1]", *(f + ":1" for f in s)) for s in stacks.values()]
    logs.append(oops(WARN + "net/demo/sock.c:7 demo_set+0x1/0x9", "demo_set"))
    assert [c["GuiltyFile"] for c in parse(kflow, *logs)] == [*stacks, "net/demo/sock.c"]
