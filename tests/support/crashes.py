"""Small kernel reports, made up for tests, in the shape that real ones have."""


def frames(*functions):
    """A function may come with its place: "demo_read drivers/demo/core.c:10"."""
    lines = []
    for function in functions:
        name, _, place = function.partition(" ")
        lines.append(f" {function}" if "[inline]" in place else f" {name}+0x12/0x40 {place}")
    return "".join(line.rstrip() + "\n" for line in lines)


SYSCALL = ("__x64_sys_ioctl", "do_syscall_64", "entry_SYSCALL_64_after_hwframe")
CPU = "CPU: 0 PID: 71 Comm: demo Not tainted 6.1.0-demo #1\n"


def trace(*functions):
    return f"{CPU}Call Trace:\n <TASK>\n{frames(*functions, *SYSCALL)} </TASK>\n"


def oops(opening, *functions):
    """A report with a register dump, which names the first function."""
    return f"{opening}\nRIP: 0010:{frames(functions[0]).lstrip()}{trace(*functions[1:])}"


def stamped(text, caller="T71"):
    return "".join(f"[   12.000345][{caller:>6}] {line}\n" for line in text.splitlines())


RULE = "=" * 66 + "\n"
USE_AFTER_FREE = (
    RULE
    + "BUG: KASAN: use-after-free in demo_peek drivers/demo/demo.h:8 [inline]\n"
    + "BUG: KASAN: use-after-free in demo_read.isra.0+0x12/0x40 drivers/demo/core.c:31\n"
    + "Read of size 8 at addr ffff888001234560 by task demo/71\n\n"
    + trace(
        "dump_stack_lvl lib/dump_stack.c:106",
        "print_report mm/kasan/report.c:395",
        "kasan_report mm/kasan/report.c:495",
        "demo_peek drivers/demo/demo.h:8 [inline]",
        "demo_read.isra.0 drivers/demo/core.c:31",
        "demo_ioctl drivers/demo/ioctl.c:77",
    )
    + "\nAllocated by task 70:\n"
    + frames("kasan_save_stack", "__kasan_kmalloc", "demo_open drivers/demo/core.c:12")
    + "\nFreed by task 69:\n"
    + frames("kasan_save_stack", "__kasan_slab_free", "kfree", "demo_close drivers/demo/core.c:20")
    + "\nThe buggy address belongs to the object at ffff888001234560\n"
    + RULE
)
