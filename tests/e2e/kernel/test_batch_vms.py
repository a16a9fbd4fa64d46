"""The VMs of a batch, here and on Slurm."""

import time

import pytest
from support.batch import results_of, write_lines
from support.slurm import Slurm
from support.vm import compile_actor, machine_of, new_kflow, processes_of, small_kernel

FLOW = """
name: boot
inputs:
  Request: {type: object}
  Grants: {type: "[path]"}
outputs: [Reply]
steps:
  - action: vm
"""


@pytest.fixture
def kflow(tmp_path):
    return new_kflow(tmp_path)


@pytest.fixture
def batch(kflow, linux):
    """The arguments for three runs that each keep a VM of 256 MiB for two seconds."""
    _, kernel = small_kernel(kflow, linux)
    actor = compile_actor(kflow.cwd / "actor")
    request = machine_of(kernel, actor) | {"Memory": 256, "Cpus": 1}
    request["Command"] = ["./actor", "sleep", "2"]
    (kflow.cwd / "boot.yaml").write_text(FLOW)
    line = {"Request": request, "Grants": [str(kernel), str(actor)]}
    return ["batch", "./boot.yaml", write_lines(kflow, [line] * 3)]


def check_one_boot(output):
    replies = [result["outputs"]["Reply"] for result in results_of(output)]
    assert [reply["Status"] for reply in replies] == ["exited"] * 3
    assert sum(reply["Restored"] for reply in replies) == 2


def guests_of(kflow):
    """Not the QEMU that libvirt starts to ask what it can do."""
    return [pid for pid in processes_of(kflow, "qemu-system") if is_guest(pid)]


def is_guest(pid):
    try:
        with open(f"/proc/{pid}/cmdline") as words:
            return "-kernel" in words.read()
    except OSError:
        return False


def test_runs_share_a_boot_and_keep_within_the_memory(kflow, batch):
    kflow.configure("sandbox: {vms: 3, vm_memory_mb: 1100}")
    most = 0
    with kflow.start(*batch) as process:
        while process.poll() is None:
            most = max(most, len(guests_of(kflow)))
            time.sleep(0.05)
        output, log = process.communicate()
    assert process.returncode == 0, log
    check_one_boot(output)
    assert most == 2


def test_a_slurm_task_uses_the_libvirt_of_its_node(kflow, batch, tmp_path):
    kflow.configure(f"batch: {{node_folder: {tmp_path}/disk}}")
    with Slurm() as slurm:
        environment = {"SLURM_CONF": slurm.env["SLURM_CONF"]}
        done = kflow(*batch, "--on", "slurm", "--tasks", 1, env=environment, timeout=600)
    check_one_boot(done.stdout)
    assert list(tmp_path.glob("disk/*/cache/vm/libvirt/**/*.xml"))
