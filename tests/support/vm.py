"""Asks for VMs as a plugin does, and makes what they boot."""

import json
import os
import struct
import subprocess
import tempfile
import time
from pathlib import Path

from support import BUILD, DEV_CACHE, ROOT
from support.cli import Kflow
from support.kernel import build_kernel, share_builds
from support.plugins import install_plugin

DRIVER = BUILD / "libexec" / "tests" / "vm-driver"
ACTOR = ROOT / "tests" / "unit" / "vm" / "actor.c"


def equip(kflow):
    """Gives this kflow the tools `vm` and `vm-sandbox`, and what libvirt knows about QEMU."""
    install_plugin(kflow, "vm")
    known = DEV_CACHE / "libvirt"
    known.mkdir(parents=True, exist_ok=True)
    (kflow.home / "cache" / "vm").mkdir(parents=True)
    (kflow.home / "cache" / "vm" / "libvirt").symlink_to(known)
    return kflow


def new_kflow(folder):
    (folder / "home").mkdir()
    return equip(share_builds(Kflow(folder / "home", cwd=folder)))


def compile_actor(path, *flags, compiler="cc"):
    subprocess.run([compiler, "-O1", *(flags or ["-static"]), "-o", path, ACTOR], check=True)
    return path


class Session:
    """One `kflow tool vm`, so that its requests share their saved machines."""

    def __init__(self, kflow, machine, grants, *options, **process_options):
        self.machine = machine
        self.grants = list(map(str, grants))
        self.log = tempfile.TemporaryFile("w+")  # noqa: SIM115
        self.process = kflow.start("tool", "vm", *options, "-", stderr=self.log, **process_options)

    def send(self, acts="", **fields):
        request = {**self.machine, "Command": ["./actor", *acts.split()], **fields}
        print(json.dumps({"Request": request, "Grants": self.grants}), file=self.process.stdin)
        self.process.stdin.flush()

    def run(self, acts="", **fields):
        """The reply, or {"error": ...}. ACTS are those of actor.c."""
        self.send(acts, **fields)
        line = self.process.stdout.readline()
        assert line, self.progress()
        answer = json.loads(line)
        return answer.get("Reply", answer)

    def output(self, acts, **fields):
        reply = self.run(acts, **fields)
        assert (reply.get("Status"), reply.get("ExitCode")) == ("exited", 0), reply
        return reply["Output"]

    def progress(self):
        return Path(f"/proc/self/fd/{self.log.fileno()}").read_text()

    def __enter__(self):
        return self

    def __exit__(self, kind, *_):
        if kind:
            self.process.kill()
        self.process.communicate(timeout=120)
        assert kind or self.process.returncode != 99, self.progress()
        self.log.close()


def machine_of(kernel, actor):
    return {"Kernel": {"Path": str(kernel)}, "Files": [{"Name": "actor", "Path": str(actor)}]}


def small_kernel(kflow, linux):
    """The results of kernel-build for the shared kernel, and the host's path of its image."""
    built = build_kernel(kflow, "--src", linux)
    assert built.get("Built"), built
    return built, Path(built["VmlinuxFile"]).resolve().parent / built["Kernel"]


def distribution_kernel():
    """The path of Debian's or Ubuntu's kernel, which bootstrap has unpacked with its modules."""
    return next(DEV_CACHE.glob("guest-kernel/boot/vmlinuz-*"))


def make_image(path, root, mebibytes=32):
    """A raw disk as syzbot's are: the folder ROOT, as ext4 on the first partition."""
    sectors = mebibytes * 2048
    with path.open("wb") as disk:
        disk.write(bytes(446) + struct.pack("<B3xB3xII48xH", 0x80, 0x83, 2048, sectors, 0xAA55))
        disk.truncate((2048 + sectors) * 512)
    options = ["-qF", "-d", root, "-E", "offset=1048576"]
    subprocess.run(["/sbin/mkfs.ext4", *options, path, f"{mebibytes}M"], check=True)
    return path


def drive(kflow, settings, *requests):
    arguments = [json.dumps(settings), *([json.dumps(requests)] if requests else [])]
    return subprocess.run([DRIVER, *arguments], env=kflow.env, capture_output=True, text=True)


def processes_of(kflow, program):
    """The ids of live processes of that name whose arguments mention this kflow's home."""
    found = []
    for pid in filter(str.isdigit, os.listdir("/proc")):
        try:
            words = Path("/proc", pid, "cmdline").read_bytes().decode(errors="replace")
        except OSError:
            continue
        if program in words.split("\0")[0] and str(kflow.home) in words:
            found.append(int(pid))
    return found


def litter_of(kflow):
    folders = [kflow.home / "cache" / "vm", Path(kflow.env["TMPDIR"])]
    return [path for folder in folders for path in folder.glob("kflow-vm.*")]


def eventually(condition, seconds=240):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)
