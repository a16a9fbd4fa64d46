"""Another compiler, another architecture and a large config: each is built, patched and booted."""

from pathlib import Path

import pytest
from support.kernel import build_kernel, edit
from support.vm import Session, new_kflow

TIMEOUT = 4 * 3600
REPRO = '#include <stdio.h>\nint main(void) { puts("it ran"); }\n'
GREETING = ('pr_notice("%s", linux_banner);', 'pr_notice("patched %s", linux_banner);')


def options(names):
    return "".join(f"CONFIG_{name}=y\n" for name in names.split())


def tiny(console):
    rest = "BLK_DEV_INITRD BINFMT_ELF SYSFS PROC_FS DEVTMPFS MAGIC_SYSRQ"
    rest += " VIRTIO_MENU VIRTIO_MMIO VIRTIO_CONSOLE KALLSYMS"
    return options(f"PRINTK TTY {console} {console}_CONSOLE {rest}")


@pytest.fixture
def build_and_boot(linux, tmp_path):
    kflow = new_kflow(tmp_path)
    patch = tmp_path / "patch"
    patch.write_text(edit(linux, {"init/main.c": GREETING}))

    def run(repro=REPRO, **arguments):
        built = build_kernel(kflow, "--src", linux, "--patch", patch, timeout=TIMEOUT, **arguments)
        assert built.get("Compiled") and built["Dropped"] == [], built
        program = kflow.tool("repro-build", {"ReproC": repro, "TargetArch": built["TargetArch"]})
        machine = {
            "Arch": built["TargetArch"],
            "Kernel": {"Layer": built["Layer"], "Path": built["Kernel"]},
            "Modules": [{"Layer": built["Layer"], "Path": path} for path in built["Modules"]],
            "Files": [{"Name": "repro", "Layer": program["Layer"], "Path": program["Program"]}],
            "Save": False,
        }
        with Session(kflow, machine, []) as vm:
            booted = vm.run(Command=["./repro"])
        assert booted.get("ExitCode") == 0, booted
        assert "patched Linux version" in booted["BootConsole"]
        return built, booted

    return run


def test_clang(build_and_boot):
    config = options("64BIT") + tiny("SERIAL_8250")
    built, booted = build_and_boot(KernelConfig=config, Compiler="clang")
    assert "clang version" in built["CompilerVersion"] and "clang version" in booted["BootConsole"]
    assert booted["Output"] == "it ran\n"


def test_arm64(build_and_boot):
    built, booted = build_and_boot(KernelConfig=tiny("SERIAL_AMBA_PL011"), TargetArch="arm64")
    assert Path(built["KernelFile"]).read_bytes()[56:60] == b"ARMd"
    assert booted["Output"] == "it ran\n"


def test_defconfig_with_kasan_and_modules(build_and_boot):
    repro = """#include <stdio.h>
    int main(void)
    {
        FILE *list = fopen("/proc/modules", "r");
        for (int c; (c = getc(list)) > 0;) putchar(c);
    }
    """
    built, booted = build_and_boot(repro, KernelConfig="CONFIG_KASAN=y\nCONFIG_DUMMY=m\n")
    assert built["BaseConfig"] == "defconfig" and "drivers/net/dummy.ko" in built["Modules"]
    assert "KernelAddressSanitizer initialized" in booted["BootConsole"]
    assert "dummy " in booted["Output"]
