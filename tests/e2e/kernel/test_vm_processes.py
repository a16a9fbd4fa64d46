"""Who runs a VM, how many run at once, and that none outlives kflow."""

import json
import os
import pwd
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest
from support import BUILD
from support.cli import Kflow
from support.plugins import install_plugin
from support.vm import (
    Session,
    compile_actor,
    drive,
    equip,
    eventually,
    litter_of,
    machine_of,
    new_kflow,
    processes_of,
    small_kernel,
)

# A system daemon has fixed folders, so ours gets empty ones in namespaces of its own. It gets no
# /dev/kvm there: one that only root may open makes it probe QEMU again at every step.
SYSTEM_DAEMON = """
for folder in /run /var/lib/libvirt /var/cache/libvirt /var/log/libvirt /etc/libvirt; do
    mount -t tmpfs -o mode=755 none $folder
done
cp "$1/libvirt/qemu.conf" /etc/libvirt
[ ! -e /dev/kvm ] || { : >/run/none && mount --bind /run/none /dev/kvm; }
/usr/sbin/libvirtd --config "$1/libvirtd.conf" --pid-file "$1/pid" &
wait
"""


@pytest.fixture(scope="module")
def inputs(tmp_path_factory, linux):
    """Readable by any user, and with a short name."""
    with tempfile.TemporaryDirectory(dir="/tmp") as name:
        folder = Path(name)
        folder.chmod(0o755)
        _, kernel = small_kernel(new_kflow(tmp_path_factory.mktemp("vm")), linux)
        shutil.copyfile(kernel, folder / "kernel")
        compile_actor(folder / "actor")
        yield folder


@pytest.fixture
def machine(inputs):
    return machine_of(inputs / "kernel", inputs / "actor") | {"Memory": 256, "Cpus": 1}


@pytest.fixture
def short():
    with tempfile.TemporaryDirectory(dir="/tmp") as name:
        yield Path(name)


@pytest.fixture
def kflow(kflow, short):
    kflow.env["TMPDIR"] = str(short)
    return equip(kflow)


def start_sleeping(kflow, vm):
    vm.send("sleep 600", Time=600, Save=False)
    eventually(lambda: processes_of(kflow, "qemu-system"))


def is_all_gone(kflow):
    return not processes_of(kflow, "qemu-system") and not processes_of(kflow, "kflow-vm")


def test_nothing_is_left_after_kill_9(kflow, machine, inputs):
    with Session(kflow, machine, [inputs]) as vm:
        start_sleeping(kflow, vm)
        assert litter_of(kflow)
        vm.process.kill()
    eventually(lambda: is_all_gone(kflow), 60)
    assert not litter_of(kflow)


def test_qemu_ends_even_if_the_helper_is_killed_too(kflow, machine, inputs):
    with Session(kflow, machine, [inputs]) as vm:
        start_sleeping(kflow, vm)
        eventually(lambda: "running" in vm.progress())
        ours = [*processes_of(kflow, "kflow-vm"), vm.process.pid]
        for number in (signal.SIGSTOP, signal.SIGKILL):
            subprocess.run(["kill", f"-{number}", *map(str, ours)], check=False)
    eventually(lambda: is_all_gone(kflow), 60)
    assert litter_of(kflow)
    drive(kflow, {})
    assert not litter_of(kflow)


def test_an_interrupt_ends_the_vm(kflow, machine, inputs):
    with Session(kflow, machine, [inputs]) as vm:
        start_sleeping(kflow, vm)
        vm.process.send_signal(signal.SIGINT)
        assert vm.process.wait(120) == 130
    assert is_all_gone(kflow) and not litter_of(kflow)


def test_vms_share_a_boot_and_keep_to_the_limit(kflow, machine):
    request = machine | {"Command": ["./actor", "sleep", "4"]}
    done = drive(kflow, {"vms": 2}, *[request] * 3)
    replies = sorted(json.loads(done.stdout), key=lambda reply: reply["EndedAt"])
    began = sorted(reply["EndedAt"] - reply["Seconds"] for reply in replies)
    assert [reply["Status"] for reply in replies] == ["exited"] * 3
    assert sum(reply["Restored"] for reply in replies) == 2
    assert began[1] < replies[0]["EndedAt"] < began[2]
    assert is_all_gone(kflow) and not litter_of(kflow)


@pytest.mark.skipif(os.geteuid() != 0, reason="all other tests run as an ordinary user")
def test_an_ordinary_user(machine, inputs, short, monkeypatch):
    nobody = pwd.getpwnam("nobody")
    for part in ["bin", "libexec/kflow", "lib"]:
        shutil.copytree(BUILD / part, short / part)
    monkeypatch.setattr("support.cli.KFLOW", short / "bin" / "kflow")
    kflow = Kflow(short / ("a long name, " * 9), cwd=short)
    install_plugin(kflow, "vm")
    subprocess.run(["chown", "-R", "nobody", short], check=True)
    identity = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
    with Session(kflow, machine, [inputs], **identity) as vm:
        assert vm.output("count 1") == "line 0\n"


@pytest.fixture
def daemon(short):
    """The URI of a libvirtd of our own: a system daemon for root, else a session daemon."""
    (short / "libvirt").mkdir()
    (short / "libvirt" / "qemu.conf").write_text(
        'stdio_handler = "file"\nnamespaces = []\ncgroup_controllers = []\n'
    )
    (short / "libvirtd.conf").write_text(f'unix_sock_dir = "{short}"\nauth_unix_rw = "none"\n')
    homes = ["HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_RUNTIME_DIR"]
    env = {"PATH": "/usr/sbin:/usr/bin:/sbin:/bin"} | dict.fromkeys(homes, str(short))
    if os.geteuid():
        kind, command = "session", ["/usr/sbin/libvirtd", "--config", short / "libvirtd.conf"]
    else:
        apart = ["unshare", "--mount-proc", "--net", "--pid", "--kill-child"]
        kind, command = "system", [*apart, "sh", "-ec", SYSTEM_DAEMON, "sh", short]
    with subprocess.Popen(command, env=env) as process:
        try:
            eventually(lambda: (short / "libvirt-sock").exists() or process.poll() is not None)
            yield f"qemu+unix:///{kind}?socket={short}/libvirt-sock"
        finally:
            process.kill()


def test_a_daemon(kflow, machine, inputs, daemon):
    def domains():
        command = ["virsh", "--connect", daemon, "list", "--all", "--name"]
        return subprocess.check_output(command, text=True).split()

    with Session(kflow, machine, [inputs], "--libvirt", daemon) as vm:
        assert vm.output("count 1") == "line 0\n"
        assert vm.run()["Restored"]
        eventually(lambda: not domains())
        vm.send("sleep 600", Time=600)
        eventually(lambda: processes_of(kflow, "qemu-system"))
        assert domains()[0].startswith("kflow-")
        vm.process.kill()
    eventually(lambda: is_all_gone(kflow) and not domains(), 120)
    assert not litter_of(kflow)


def test_the_diagnosis_says_how_to_mend(kflow, short):
    def findings(settings):
        return {item["Name"]: item for item in json.loads(drive(kflow, settings).stdout)}

    healthy = findings({})
    for name in ["libvirt", "QEMU for amd64", "guest program for amd64", "qemu-img"]:
        assert healthy[name]["Works"], healthy
    assert healthy["KVM"]["Detail"]

    uri = f"qemu+unix:///system?socket={short}/absent"
    broken = findings({"libvirt": uri, "guest_kernel": "/absent"})
    assert not broken["libvirt"]["Works"] and "needs no daemon" in broken["libvirt"]["Detail"]
    assert "sandbox.guest_kernel" in broken["kernel for builds in a VM"]["Detail"]
