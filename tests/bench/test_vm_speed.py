"""A repeated attempt beside a plain QEMU boot of the same kernel to the same program."""

import shutil
import statistics
import subprocess
import time

from support.vm import Session, compile_actor, machine_of, new_kflow, small_kernel

ROUNDS = 5
MEMORY = 512
INIT = r"""
#include <stdio.h>
int main(void) { puts("booted to init"); fflush(stdout); for (;;); }
"""


def make_initramfs(folder):
    subprocess.run(
        ["cc", "-static", "-xc", "-", "-o", folder / "init"], input=INIT.encode(), check=True
    )
    program = (folder / "init").read_bytes()
    archive = b""
    for name, content in [(b"init\0", program), (b"TRAILER!!!\0", b"")]:
        fields = [1, 0o100755, 0, 0, 1, 0, len(content), 0, 0, 0, 0, len(name), 0]
        for part in [b"070701" + b"".join(b"%08x" % field for field in fields) + name, content]:
            archive += part + bytes(-len(part) % 4)
    (folder / "initramfs").write_bytes(archive)
    return folder / "initramfs"


def boot_plainly(kernel, initramfs, accelerator):
    command = ["qemu-system-x86_64", "-nodefaults", "-no-reboot", "-display", "none"]
    command += ["-accel", accelerator, "-m", str(MEMORY), "-smp", "2,sockets=2", "-serial", "stdio"]
    command += ["-kernel", kernel, "-initrd", initramfs]
    command += ["-append", "console=ttyS0 no_timer_check panic=-1"]
    began = time.monotonic()
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as qemu:
        try:
            assert any(b"booted to init" in line for line in qemu.stdout)
            return time.monotonic() - began
        finally:
            qemu.kill()


def test_a_repeated_attempt_starts_four_times_faster_than_a_boot(tmp_path, linux):
    kflow = new_kflow(tmp_path)
    kernel = shutil.copy(small_kernel(kflow, linux)[1], tmp_path)
    initramfs = make_initramfs(tmp_path)
    machine = machine_of(kernel, compile_actor(tmp_path / "actor")) | {"Memory": MEMORY}
    boots, starts, attempts = [], [], []

    with Session(kflow, machine, [tmp_path]) as vm:
        first = vm.run()
        for _ in range(ROUNDS):
            boots.append(
                boot_plainly(kernel, initramfs, "kvm" if "kvm" in first["Sandbox"] else "tcg")
            )
            for _ in range(2):
                began = time.monotonic()
                reply = vm.run()
                attempts.append(time.monotonic() - began)
                # All but the time since the guest said that the command was starting.
                starts.append(attempts[-1] - reply["Seconds"])

    boot, start, attempt = map(statistics.median, (boots, starts, attempts))
    print(f"\n{first['Sandbox']}: QEMU boots in {boot:.2f} s", end="; ")
    print(f"kflow boots, saves and restores in {first['StartSeconds']:.2f} s")
    print(
        f"a repeated attempt starts in {start:.2f} s ({boot / start:.1f}x), ends in {attempt:.2f} s"
    )
    assert start * 4 <= boot
