"""Batches on a real Slurm."""

import os
import signal
from contextlib import suppress
from pathlib import Path

import pytest
from support.batch import (
    TOKENS_PER_TURN,
    TURNS,
    after_checkpoint,
    check_doubled_once,
    doubler,
    doubling,
    questions,
    read_until,
    results_of,
)
from support.flows import query, wait_until
from support.models import Stall, StandIn
from support.slurm import Slurm

ON_SLURM = ["--on", "slurm", "--tasks", 2]
LINES = 8


@pytest.fixture(scope="module")
def cluster():
    with Slurm() as slurm:
        yield slurm


@pytest.fixture
def slurm(cluster, kflow, tmp_path):
    kflow.env["SLURM_CONF"] = cluster.env["SLURM_CONF"]
    kflow.env["SQUEUE_PARTITION"] = "another"
    # A shell, or sbatch's patterns, would take this name apart.
    shared = tmp_path / "a %j $(b);'c"
    kflow.configure(f'batch: {{folder: "{shared}", node_folder: {tmp_path}/disk}}')
    yield cluster
    cluster.cancel_all()


class Halfway:
    """Answers the first half of the lines, and leaves the others waiting for their last turn."""

    def __init__(self):
        self.stalls = True

    def __call__(self, talk):
        is_late = int(talk.prompt) >= LINES // 2 and talk.step == TURNS - 1
        return Stall() if self.stalls and is_late else doubler(talk)

    def reach(self, model):
        wait_until(lambda: len(model.requests) == LINES * TURNS, 120)
        after_checkpoint()
        self.stalls = False


def shard_processes(kflow):
    """The tasks of this test's batch, which name its folder."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if f"\0shard\0{kflow.cwd}/".encode() in (process / "cmdline").read_bytes():
                found.append(int(process.name))
    return found


def check_only_stalled_requests_were_repeated(model):
    repeated = {key for key, count in questions(model).items() if count > 1}
    assert repeated == {(number, TURNS - 1) for number in range(LINES // 2, LINES)}


def test_a_killed_task_and_a_requeued_one_resume(kflow, slurm):
    script = Halfway()
    with StandIn(script) as model, kflow.start(*doubling(kflow, model, LINES), *ON_SLURM) as batch:
        job = read_until(batch.stderr, r"submitted job (\d+)")[1]
        script.reach(model)

        pids = shard_processes(kflow)
        stores = [
            {file.resolve() for file in Path(f"/proc/{pid}/fd").iterdir()}
            & set(kflow.cwd.rglob("trajectories.db"))
            for pid in [*pids, batch.pid]
        ]
        assert [len(each) for each in stores] == [1, 1, 1] and len(set().union(*stores)) == 3

        slurm("scontrol", "requeue", f"{job}_0")
        wait_until(lambda: len(shard_processes(kflow)) == 1)
        os.kill(*shard_processes(kflow), signal.SIGKILL)
        output, log = batch.communicate(timeout=240)

    assert batch.returncode == 0, log
    assert "task 1 stopped before its end" in log and "2 runs in 2 tasks" in log, log
    check_doubled_once(kflow, output, LINES)
    check_only_stalled_requests_were_repeated(model)


def test_a_killed_batch_finds_its_job_again(kflow, slurm):
    script = Halfway()
    with StandIn(script) as model:
        args = [*doubling(kflow, model, LINES), *ON_SLURM]
        with kflow.start(*args) as batch:
            script.reach(model)
            batch.kill()
            part = batch.communicate()[0]

        tasks = slurm.tasks()
        with kflow.start(*args) as batch:
            read_until(batch.stderr, "out already")
            assert slurm.tasks() == tasks and len(tasks) == 2
            slurm("scancel", *tasks)
            cancelled = results_of(batch.communicate(timeout=120)[0])
        assert batch.returncode == 130
        assert [result["status"] for result in cancelled] == ["finished"] * 4 + ["interrupted"] * 4
        whole = kflow(*args).stdout

    assert len(results_of(part)) == LINES // 2 and whole.startswith(part)
    check_doubled_once(kflow, whole, LINES)
    check_only_stalled_requests_were_repeated(model)


def test_tasks_share_one_budget(kflow, slurm):
    with StandIn(doubler) as model:
        args = doubling(kflow, model, 3)
        kflow(*args, *ON_SLURM, "--id", "a", "--max-tokens", 4 * TOKENS_PER_TURN, status=3)
        assert query(kflow, "SELECT sum(tokens) FROM runs") == [(4 * TOKENS_PER_TURN,)]
        kflow("rm", "--batch", "a")

        # The first task has two of the three lines, and needs what the second leaves over.
        done = kflow(*args, *ON_SLURM, "--max-tokens", 3 * TURNS * TOKENS_PER_TURN)
    assert done.stderr.count("submitted job") == 2
    check_doubled_once(kflow, done.stdout, 3)


def test_what_sbatch_refuses_is_told(kflow, slurm):
    with StandIn(doubler) as model:
        args = doubling(kflow, model, 1)
        done = kflow(*args, *ON_SLURM, "--sbatch=--partition=none", status=2)
        assert "nvalid partition" in done.stderr and done.stdout == ""
        assert "SLURM_CLUSTERS" in kflow(*args, *ON_SLURM, "--sbatch=-Mfar", status=2).stderr
        assert "needs sbatch" in kflow(*args, *ON_SLURM, env={"PATH": "/none"}, status=2).stderr
        check_doubled_once(kflow, kflow(*args).stdout, 1)


def test_tasks_that_cannot_start_are_given_up(kflow, slurm):
    kflow.configure("batch: {node_folder: /dev/null}")
    with StandIn(doubler) as model:
        done = kflow(*doubling(kflow, model, 1), *ON_SLURM, status=1)
    assert "cannot create /dev/null/" in done.stderr and "got no further" in done.stderr
    assert results_of(done.stdout) == [{"line": 1, "status": "pending"}]
