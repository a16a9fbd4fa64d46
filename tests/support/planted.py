"""The Linux tree with the demo's faulty driver as its last commit."""

from support import ROOT
from support.kernel import BUILD_TIMEOUT, CONFIG_FILE, clone, commit_patch, edit, share_builds

DEMO = ROOT / "docs" / "demo" / "repair"
DRIVER = "drivers/misc/notepad.c"
LOOPING_REPRO = (DEMO / "repro.c").read_text()
USE_AFTER_FREE = "KASAN: use-after-free Read in notepad_peek"
FREE = "\tkfree(note);\n"
FORGET_NOTE = {DRIVER: (FREE, FREE + "\tnote = NULL;\n")}

# One bad patch serves for many, to save builds: the kernel's command line says what it does.
IOCTL = "static long notepad_ioctl(struct file *file, unsigned int cmd, unsigned long arg)\n{\n"
HARM = """
#include <linux/reboot.h>
static char *harm = "";
module_param(harm, charp, 0);

static int __init harm_boot(void)
{
    if (!strcmp(harm, "panic"))
        panic("no pad");
    return 0;
}
late_initcall(harm_boot);

static noinline int do_harm(void)
{
    if (!strcmp(harm, "reset"))
        emergency_restart();
    while (!strcmp(harm, "sleep"))
        schedule_timeout_idle(HZ);
    return WARN_ON(!strcmp(harm, "warn"));
}
"""
HARMFUL = {DRIVER: (IOCTL, HARM + IOCTL + "\tint harmed __maybe_unused = do_harm();\n")}


def program(body):
    """A reproducer that has the device open as fd."""
    return f"""
        #include <fcntl.h>
        #include <stdio.h>
        #include <sys/ioctl.h>
        #include <unistd.h>
        enum {{ NEW = _IO('N', 1), DROP, PEEK, MARK, SEEK, LIMIT }};
        int main(void) {{
            int fd = open("/dev/notepad", O_RDWR);
            if (fd < 0) return perror("/dev/notepad"), 1;
            {body}
        }}
    """


class Planted:
    def __init__(self, kflow, linux):
        self.kflow = share_builds(kflow)
        self.repo = clone(linux, kflow.cwd / "linux")
        commit_patch(self.repo, (DEMO / "bugs.patch").read_text(), "misc: add a notepad")

    def file(self, name, text):
        (self.kflow.cwd / name).write_text(text)
        return name

    def options(self, repro=None, report=None, config=CONFIG_FILE):
        return [
            *["--src", self.repo],
            *(["--kernel-config", config] if config else []),
            *(["--repro-c", self.file("repro.c", repro)] if repro else []),
            *(["--crash-report", self.file("report", report)] if report else []),
        ]

    def patch(self, changes):
        return ["--patch", self.file("fix.patch", edit(self.repo, changes))]

    def run(self, flow, *options):
        return self.kflow.run(flow, *options, timeout=BUILD_TIMEOUT)

    def test_patch(self, changes, repro, *options, report=None, seconds=8):
        options = [*self.options(repro, report), *self.patch(changes), *options]
        return self.run("test-patch", "--repro-time", seconds, *options)

    def test_harm(self, harm, seconds):
        options = ["--cmdline", f"notepad.harm={harm}"]
        return self.test_patch(HARMFUL, LOOPING_REPRO, *options, seconds=seconds)

    def spans(self, name):
        """The finished spans of that name in the last run."""
        spans = {span["Seq"]: span for span in self.kflow.spans()}
        return [span for span in spans.values() if span["Name"] == name]
