"""A one-file patch through kflow, beside plain make and plain QEMU on the same kernel."""

import json
import statistics
import subprocess
import time
import uuid

import pytest
from bench.test_vm_speed import MEMORY, boot_plainly, make_initramfs
from support.kernel import build_kernel, edit
from support.vm import Session, compile_actor, machine_of, new_kflow

ROUNDS = 3
FILE = "kernel/sys.c"
END = "#endif /* CONFIG_COMPAT */\n"


class PlainMake:
    """A copy of the base build in an ordinary folder.

    Kbuild rebuilds everything if its paths change, so bind mounts, which cost nothing, keep them.
    """

    def __init__(self, kflow, base, folder):
        layers, stack, name = kflow.home / "cache" / "sandbox" / "layers", [], base["Layer"]
        while name:
            stack.insert(0, layers / name)
            name = json.loads((layers / name / "layer.json").read_text()).get("parent")
        for layer in stack:
            subprocess.run(["cp", "-a", "--remove-destination", layer / "out", folder], check=True)
        self.out, self.file = folder / "out", folder / "edited.c"
        self.original = (stack[0] / "src" / FILE).read_text()
        self.command = ["bwrap", "--dev", "/dev", "--proc", "/proc", "--tmpfs", "/tmp"]
        for path in ("/usr", "/bin", "/lib", "/lib64", "/etc"):
            self.command += ["--ro-bind-try", path, path]
        self.command += ["--ro-bind", stack[0] / "src", "/src", "--bind", self.out, "/out"]
        self.command += ["--ro-bind", self.file, f"/src/{FILE}", *base["Make"], "-sj2"]

    def seconds(self, code, *targets, succeeds=True):
        self.file.write_text(self.original.replace(END, END + code, 1))
        began = time.monotonic()
        done = subprocess.run([*self.command, *targets], capture_output=True)
        assert (done.returncode == 0) == succeeds, done.stderr
        return time.monotonic() - began


@pytest.fixture
def bench(linux, tmp_path):
    kflow = new_kflow(tmp_path)
    kflow.configure("sandbox: {jobs: 2, kind: jail}")
    plain = PlainMake(kflow, build_kernel(kflow, "--src", linux), tmp_path)
    plain.seconds("", "bzImage", "modules")

    def build(code):
        patch = tmp_path / "patch"
        patch.write_text(edit(linux, {FILE: (END, END + code)}))
        began = time.monotonic()
        built = build_kernel(kflow, "--src", linux, "--patch", patch)
        assert not built["Cached"]
        return built, time.monotonic() - began

    return kflow, plain, build


def compare(what, ours, theirs):
    ours, theirs = statistics.median(ours), statistics.median(theirs)
    print(f"\n{what}: {ours:.2f} s; plain: {theirs:.2f} s; ratio {ours / theirs:.2f}")
    return ours / theirs


def test_a_compile_error_takes_at_most_twice_make(bench):
    _, plain, build = bench
    code, ours, theirs = "int broken = nothing;\n", [], []
    for _ in range(ROUNDS):
        theirs.append(plain.seconds(code, FILE.replace(".c", ".o"), succeeds=False))
        built, seconds = build(code)
        assert "'nothing' undeclared" in built["Errors"]
        ours.append(seconds)
    assert compare("a compile error", ours, theirs) <= 2


def test_from_edit_to_booted_kernel(bench, tmp_path):
    kflow, plain, build = bench
    actor, initramfs = compile_actor(tmp_path / "actor"), make_initramfs(tmp_path)
    ours, theirs = [], []
    for _ in range(ROUNDS):
        code = f'const char mark[] = "{uuid.uuid4()}";\n'
        built, seconds = build(code)
        kernel = {"Layer": built["Layer"], "Path": built["Kernel"]}
        machine = machine_of(None, actor) | {"Kernel": kernel, "Memory": MEMORY, "Save": False}
        began = time.monotonic()
        with Session(kflow, machine, [actor]) as vm:
            booted = vm.run()
            ours.append(seconds + time.monotonic() - began)
        assert booted["Status"] == "exited"

        seconds = plain.seconds(code, "bzImage", "modules")
        accelerator = "kvm" if "kvm" in booted["Sandbox"] else "tcg"
        theirs.append(seconds + boot_plainly(plain.out / built["Kernel"], initramfs, accelerator))
    assert compare("edit to booted kernel", ours, theirs) <= 1.5
