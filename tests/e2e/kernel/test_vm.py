"""What a command, and the kernel under it, can do in a VM."""

import hashlib
import json
import lzma
import shutil
import subprocess
import time

import pytest
from support.vm import Session, compile_actor, machine_of, make_image, new_kflow, small_kernel

LKDTM = "/sys/kernel/debug/provoke-crash/DIRECT"


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    return tmp_path_factory.mktemp("inputs")


@pytest.fixture(scope="module")
def built(tmp_path_factory, linux):
    kflow = new_kflow(tmp_path_factory.mktemp("vm"))
    return kflow, *small_kernel(kflow, linux)


@pytest.fixture(scope="module")
def vm(built, inputs):
    kflow, results, _ = built
    machine = machine_of(None, compile_actor(inputs / "actor")) | {
        "Kernel": {"Layer": results["Layer"], "Path": results["Kernel"]},
        "Modules": [{"Layer": results["Layer"], "Path": "modules.order"}],
        "Memory": 400,
        "Cmdline": "root=/dev/sda1 kflow.test='<a>&\"b\"'",
    }
    with Session(kflow, machine, [inputs]) as session:
        yield session


def test_output_and_status_come_apart_from_the_console(vm):
    reply = vm.run("count 2 put /dev/kmsg <3>printed exit 3")
    assert (reply["Status"], reply["ExitCode"], reply["Runs"]) == ("exited", 3, 1)
    assert reply["Output"] == "line 0\nline 1\n"
    assert "printed" in reply["Console"] and "line 0" not in reply["Console"]
    assert "Linux version" in reply["BootConsole"] and "Linux version" not in reply["Console"]
    assert reply["Sandbox"] in ("vm (kvm)", "vm (emulated)")
    assert "booting" in vm.progress()
    assert vm.run("raise 11")["ExitCode"] == 139


def test_each_attempt_starts_afresh(vm):
    first = json.loads(vm.output("put /tmp/trace here facts A", Env=["A=b c"]))
    again = vm.run("facts A has /tmp/trace")
    second = json.JSONDecoder().raw_decode(again["Output"])[0]
    assert again["Restored"] and "/tmp/trace: No such file" in again["Output"]
    assert (first["env"], second["env"]) == ("b c", "")
    assert first["random"] != second["random"]
    assert abs(second["time"] - time.time()) < 300
    assert first["cpus"] == 2 and 200 < first["mib"] < 400


def test_the_guest_has_what_reproducers_expect(vm):
    acts = "has /dev/loop15 put /dev/shm/x y put here y cgroup pids"
    output = vm.output(f"{acts} cat /proc/mounts cat /proc/modules cat /proc/cmdline")
    for expected in [
        "/sys sysfs",
        "/dev devtmpfs",
        "debug debugfs",
        " cgroup2 ",
        "/root tmpfs",
        "\ncrc7 ",
    ]:
        assert expected in output
    assert vm.machine["Cmdline"] in output


def test_new_files_reach_a_saved_machine(vm, inputs):
    small = compile_actor(inputs / "small", compiler="i686-linux-gnu-gcc")
    files = [{"Name": "actor", "Path": str(small)}, {"Name": "/a/b", "Text": "é\n"}]
    vm.output("")
    reply = vm.run("facts A cat /a/b", Files=files)
    assert reply["Restored"] and '"bits": 32' in reply["Output"] and reply["Output"].endswith("é\n")


def test_a_command_that_cannot_start_says_why(vm, inputs):
    for file, words in [
        ({"Path": str(compile_actor(inputs / "dynamic", "-pie"))}, "-static"),
        ({"Text": "no program"}, "architecture"),
    ]:
        reply = vm.run(Files=[{"Name": "actor", **file}])
        assert (reply["Status"], reply["Runs"]) == ("start-failed", 0)
        assert words in reply["Reason"]


def test_a_wild_command_runs_until_the_time_limit(vm):
    reply = vm.run("rampage 8", Time=3)
    assert (reply["Status"], reply["Runs"]) == ("running", 1) and "ExitCode" not in reply
    assert "flood" in reply["Output"] and len(reply["Output"]) < 42000


def test_long_output_keeps_both_ends(vm):
    whole = "".join(f"line {i}\n" for i in range(20000))
    gap = f"\n[... {len(whole) - 40960} bytes left out ...]\n"
    assert vm.output("count 20000") == whole[:32768] + gap + whole[-8192:]


def test_a_command_is_repeated(vm):
    reply = vm.run("count 1 exit 4", Repeat=True, Time=4)
    assert (reply["Status"], reply["ExitCode"]) == ("running", 4)
    assert reply["Runs"] >= 2 and reply["Runs"] - reply["Output"].count("\n") in (0, 1)
    late = vm.run("detach 0 sleep 1 put /dev/kmsg <3>late", Repeat=True, StopOn=["late"], Quiet=0)
    assert late["Matched"]


def test_lingering_sees_what_comes_later(vm):
    acts = "detach 5 sleep 2 put /dev/kmsg <3>afterthought"
    reply = vm.run(acts, Linger=600, StopOn=["after\\w+"], Quiet=0.2)
    assert (reply["Status"], reply["ExitCode"]) == ("exited", 5)
    assert reply["Matched"].endswith("afterthought") and reply["Seconds"] < 500


def test_a_report_ends_the_run_once_it_is_whole(vm):
    reply = vm.run(f"put {LKDTM} READ_AFTER_FREE sleep 600", Time=600, StopOn=["BUG: "])
    assert reply["Status"] in ("running", "hung") and reply["Seconds"] < 500
    assert "KASAN: use-after-free" in reply["Matched"]
    assert "Memory state around" in reply["Console"]


def test_a_panic_is_a_death(vm):
    reply = vm.run("put /proc/sysrq-trigger c", Time=600)
    assert (reply["Status"], reply["Runs"]) == ("died", 1)
    assert "Kernel panic" in reply["Console"]


def test_a_guest_that_does_not_answer_is_hung(vm):
    reply = vm.run("machine halt", Time=600, StopOn=["System halted"], Quiet=0.5)
    assert (reply["Status"], reply["Runs"]) == ("hung", 1)


def test_kernels_that_do_not_boot(vm):
    panic = vm.run(Cmdline="rdinit=/absent")
    assert panic["Status"] == "boot-failed" and "Kernel panic" in panic["Console"]
    stuck = vm.run(Cmdline="rdinit=/absent rootwait root=/dev/absent", BootTime=2)
    assert stuck["Status"] == "boot-failed" and "after 2 s" in stuck["Reason"]


@pytest.mark.parametrize("cmdline", ["pci=off", "pci=off 8250.nr_uarts=1"])
def test_a_serial_port_is_enough(vm, cmdline):
    files = [*vm.machine["Files"], {"Name": "note", "Text": "é\n"}]
    assert vm.output("put /dev/kmsg <3>café count 300", Cmdline=cmdline).endswith("line 299\n")
    reply = vm.run("cat note put /dev/kmsg <3>printed", Cmdline=cmdline, Files=files)
    assert reply["Restored"] and reply["Output"] == "é\n"
    assert reply["Console"].isascii() and "printed" in reply["Console"]


@pytest.fixture(scope="module")
def image(inputs, vm):
    root = inputs / "root"
    (root / "etc").mkdir(parents=True)
    (root / "sbin").mkdir()
    (root / "etc" / "issue").write_text("the user's\n")
    shutil.copy(inputs / "actor", root / "sbin" / "init")
    return make_image(inputs / "disk.raw", root)


def test_an_image_boots_and_is_never_written(vm, image):
    before = hashlib.sha256(image.read_bytes()).digest()
    source = {"Path": str(image)}
    acts = "put /etc/issue more cat /etc/issue cat /etc/init-ran put /proc/sysrq-trigger s"
    for _ in range(2):
        assert vm.output(acts, Image=source) == "the user's\nmore\nyes\n"
    assert vm.run("sleep 600", Image=source, Time=1)["Status"] == "running"
    assert hashlib.sha256(image.read_bytes()).digest() == before


def test_packed_and_qcow2_files(vm, image, inputs, built):
    subprocess.run(["qemu-img", "convert", "-O", "qcow2", image, inputs / "disk"], check=True)
    fields = {"ImageInit": False, "Save": False}
    for name, plain in [("Image", inputs / "disk"), ("Kernel", built[2])]:
        (inputs / f"{name}.xz").write_bytes(lzma.compress(plain.read_bytes(), preset=0))
        fields[name] = {"Path": str(inputs / f"{name}.xz")}
    output = vm.run("cat /etc/issue has /etc/init-ran", **fields)["Output"]
    assert output.startswith("the user's\n/etc/init-ran: No such file")
