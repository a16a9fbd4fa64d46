"""Other guests: arm64, a distribution's kernel, an image with systemd; and make in a VM."""

import json
import os
import subprocess
from pathlib import Path

import pytest
from support.kernel import build_kernel, edit
from support.vm import (
    Session,
    compile_actor,
    distribution_kernel,
    drive,
    machine_of,
    make_image,
    new_kflow,
    small_kernel,
)

BARE_ARM64 = """\
# base: tinyconfig
CONFIG_PRINTK=y
CONFIG_TTY=y
CONFIG_SERIAL_AMBA_PL011=y
CONFIG_SERIAL_AMBA_PL011_CONSOLE=y
CONFIG_BLK_DEV_INITRD=y
CONFIG_BINFMT_ELF=y
CONFIG_SYSFS=y
CONFIG_PROC_FS=y
CONFIG_DEVTMPFS=y
CONFIG_MAGIC_SYSRQ=y
CONFIG_VIRTIO_MENU=y
CONFIG_VIRTIO_MMIO=y
CONFIG_VIRTIO_CONSOLE=y
"""


@pytest.fixture
def kflow(tmp_path):
    return new_kflow(tmp_path)


@pytest.fixture
def stock(tmp_path):
    """A machine with the distribution's kernel, and the folders to grant for it."""
    kernel = distribution_kernel()
    root = kernel.parents[1]
    drivers = ["virtio_pci", "virtio_console", "virtio_blk", "crc32c_generic", "ext4"]
    return machine_of(kernel, compile_actor(tmp_path / "actor")) | {
        "Modules": [{"Path": str(next(root.glob("**/modules.order")))}],
        "Load": [*drivers, "loop", "binfmt_misc", "virtio_rng", "xhci_pci"],
    }, [root, tmp_path]


@pytest.mark.parametrize("cmdline", ["", "initcall_blacklist=virtio_console_init"])
def test_arm64(kflow, linux, tmp_path, cmdline):
    config = BARE_ARM64 + "CONFIG_KALLSYMS=y\n"
    built = build_kernel(kflow, "--src", linux, KernelConfig=config, TargetArch="arm64")
    assert built.get("Built"), built
    actor = compile_actor(tmp_path / "actor", compiler="aarch64-linux-gnu-gcc")
    machine = machine_of(None, actor) | {
        "Kernel": {"Layer": built["Layer"], "Path": built["Kernel"]},
        "Arch": "arm64",
        "Cmdline": cmdline,
    }
    with Session(kflow, machine, [actor]) as vm:
        assert vm.output("put /dev/kmsg <3>printed count 1") == "line 0\n"
        assert ("No such file" in vm.run("has /dev/vport0p1")["Output"]) == bool(cmdline)
        reply = vm.run("put /proc/sysrq-trigger c")
        assert reply["Restored"] and reply["Status"] == "died"
        assert "Kernel panic" in reply["Console"]


def test_a_distribution_kernel(kflow, stock):
    with Session(kflow, *stock) as vm:
        vm.machine["Devices"] = ["virtio-rng", "usb-tablet"]
        mounts = vm.output("reach 127.0.0.1 has /dev/loop0 cgroup memory cat /proc/mounts")
        for kind in ["tracefs", "binfmt_misc", "devpts", "mqueue", "securityfs", "bpf"]:
            assert f" {kind} " in mounts
        assert "virtio_rng" in vm.output("cat /sys/class/misc/hw_random/rng_current")
        # The hub finds its devices in the background.
        assert "Tablet" in vm.output("sleep 5 cat /sys/bus/usb/devices/1-1/product")
        interfaces = vm.output("cat /proc/net/dev").splitlines()[2:]
        assert [line.split()[0] for line in interfaces] == ["lo:"]
        # No pattern ends this one early, so it is the time limit that finds the hang.
        assert vm.run("machine halt", Time=1)["Status"] in ("hung", "died")


@pytest.mark.skipif(os.geteuid() != 0, reason="making the image takes root")
def test_an_image_with_systemd(kflow, stock, tmp_path):
    root = tmp_path / "root"
    options = ["--variant=minbase", "--include=systemd-sysv,udev"]
    subprocess.run(
        ["unshare", "--mount", "/usr/sbin/debootstrap", *options, "bookworm", root], check=True
    )
    image = make_image(tmp_path / "disk.raw", root, 1024)
    with Session(kflow, *stock) as vm:
        vm.machine["Image"] = {"Path": str(image)}
        script = "systemctl --version; ls -d /run/systemd/system; sleep 60 & kill -9 -1; id -u"
        output = vm.output("", Command=["sh", "-c", script])
        assert output.startswith("systemd ") and output.endswith("/run/systemd/system\n0\n")
        assert "Reached target" in vm.run("count 1")["BootConsole"]


def test_make_runs_in_a_vm(kflow, linux, tmp_path):
    built, _ = small_kernel(kflow, linux)
    kflow.configure(json.dumps({"sandbox": {"guest_kernel": str(distribution_kernel())}}))
    patch = tmp_path / "patch"
    patch.write_text(edit(linux, {"lib/ctype.c": ("const unsigned", "int mark;\nconst unsigned")}))
    request = {
        "Command": [*built["Make"], "lib/ctype.o"],
        "Layer": built["Layer"],
        "Keep": True,
        "Locate": ["lib/ctype.o"],
        "Timeout": 3000,
    }
    options = ["--src", linux, "--patch", patch, "--sandbox", "vm"]
    reply = kflow.tool("vm-sandbox", {"Request": request}, *options, timeout=3600)["Reply"]
    assert [line.split()[1] for line in reply["Output"].splitlines() if " CC " in line] == [
        "lib/ctype.o"
    ], reply
    assert b"\0mark\0" in Path(reply["Paths"]["lib/ctype.o"]).read_bytes()


@pytest.mark.skipif(not os.access("/dev/kvm", os.W_OK), reason="there is no /dev/kvm to try")
def test_kvm_is_tried_once(kflow, linux, tmp_path):
    record = kflow.home / "cache" / "vm" / "kvm-1.ini"
    record.write_text(f"[{os.uname().nodename} {os.uname().release}]\nkvm=untried\n")
    machine = machine_of(small_kernel(kflow, linux)[1], compile_actor(tmp_path / "actor"))
    (reply,) = json.loads(drive(kflow, {}, machine | {"Command": ["./actor"]}).stdout)
    verdict = {"vm (kvm)": "works", "vm (emulated)": "fails"}[reply["Sandbox"]]
    assert reply["Status"] == "exited" and f"kvm={verdict}" in record.read_text()
    findings = {item["Name"]: item for item in json.loads(drive(kflow, {}).stdout)}
    assert findings["KVM"]["Works"] == (verdict == "works")
