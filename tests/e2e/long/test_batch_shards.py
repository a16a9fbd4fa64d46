"""Shards that are started by hand, as a Kubernetes indexed job would."""

import json
import os
import shlex
import signal
from contextlib import contextmanager
from pathlib import Path

import pytest
from support.batch import (
    TURNS,
    after_checkpoint,
    check_doubled_once,
    doubler,
    doubling,
    questions,
    read_until,
    results_of,
    write_lines,
)
from support.cli import Kflow
from support.flows import query, wait_until, write_flow
from support.models import Stall, StandIn
from support.plugins import install_plugin


@pytest.fixture
def node(kflow, tmp_path):
    """Another machine, which shares nothing with the user but plugins and the batch's folder."""
    kflow.configure(f"batch: {{folder: {tmp_path}/shared, node_folder: {tmp_path}/disk}}")
    other = Kflow(tmp_path / "node", cwd="/")
    other.home.mkdir()
    install_plugin(other, "toy")
    return other


@contextmanager
def waiting(kflow, *args, tasks=1):
    with kflow.start(*args, "--on", "shards", "--tasks", tasks) as process:
        try:
            folder = read_until(process.stderr, "kflow shard (.*) --index")[1]
            yield process, Path(*shlex.split(folder))
        finally:
            process.kill()


def test_results_and_trajectories_come_back(kflow, node, tmp_path):
    with StandIn(doubler) as model, waiting(kflow, *doubling(kflow, model, 7), tasks=2) as started:
        process, folder = started
        assert "shards 0 to 1" in node("shard", folder, "--index", 2, status=2).stderr
        node("shard", folder, env={"JOB_COMPLETION_INDEX": "1"})
        assert sorted({number for number, _ in questions(model)}) == [1, 3, 5]
        assert not any(b"SQLite" in path.read_bytes() for path in folder.glob("0/*/*"))
        node("shard", folder, "--index", 0)
        output = process.communicate()[0]

    assert process.returncode == 0 and not folder.exists()
    check_doubled_once(kflow, output, 7)
    assert not list(node.home.rglob("*.db")) and not list((tmp_path / "disk").rglob("*.db"))
    kflow("replay", results_of(output)[3]["run"])


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGTERM])
def test_a_shard_and_its_batch_go_on_after_a_kill(kflow, node, stop):
    stalling = [True]

    def script(talk):
        return Stall() if stalling and int(talk.prompt) > 1 and talk.step == 2 else doubler(talk)

    with StandIn(script) as model:
        args = doubling(kflow, model, 4)
        with (
            waiting(kflow, *args) as (_, folder),
            node.start("shard", folder, "--index", 0) as shard,
        ):
            wait_until(lambda: len(model.requests) == 4 * TURNS)
            assert "running already" in node("shard", folder, "--index", 0, status=1).stderr
            if stop == signal.SIGKILL:
                after_checkpoint()
            shard.send_signal(stop)
            shard.communicate()

        assert "out on a cluster" in kflow(*args, status=2).stderr
        stalling.clear()
        node("shard", folder, "--index", 0)
        check_doubled_once(kflow, kflow(*args, "--on", "shards").stdout, 4)
    assert [key for key, count in sorted(questions(model).items()) if count > 1] == [(2, 2), (3, 2)]


def test_a_spent_share_pauses_the_batch(kflow, node):
    with StandIn(doubler) as model:
        args = [*doubling(kflow, model, 3), "--max-tokens", 900]
        with waiting(kflow, *args, tasks=2) as (process, folder):
            for index in (0, 1):
                node("shard", folder, "--index", index)
            assert "a shard has paused" in process.communicate(timeout=60)[1]
    assert process.returncode == 3


def test_a_run_that_a_node_cannot_start_says_why(kflow, node):
    del node.env["KFLOW_PLUGIN_PATH"]
    with StandIn(doubler) as model:
        args = doubling(kflow, model, 1)
        with waiting(kflow, *args) as (process, folder):
            node("shard", folder, "--index", 0)
            (result,) = results_of(process.communicate()[0])
        assert process.returncode == 1 and "unknown tool 'add'" in result["error"]
        check_doubled_once(kflow, kflow(*args).stdout, 1)


def test_a_node_needs_neither_the_patches_nor_a_branch_that_stays(kflow, node, repo):
    repo.commit({"a.txt": "one\n"})
    (kflow.cwd / "p").write_text("--- a/a.txt\n+++ b/a.txt\n@@ -1 +1 @@\n-one\n+two\n")
    flow = "{name: f, outputs: [Content], steps: [{action: append, with: {File: a.txt, Line: x}}]}"
    lines = write_lines(kflow, [{"Patch": "p"}, {"Rev": "master"}, {}, "bad"])

    with waiting(kflow, "batch", write_flow(kflow, flow), lines, "--src", repo) as (
        process,
        folder,
    ):
        (kflow.cwd / "p").unlink()
        repo.commit({"a.txt": "moved\n"})
        node("shard", folder, "--index", 0)
        *good, bad = results_of(process.communicate()[0])
    assert [result["outputs"]["Content"][:3] for result in good] == ["two", "one", "one"]
    assert bad["status"] == "failed" and query(kflow, "SELECT count(*) FROM runs") == [(3,)]


def test_a_node_refuses_a_newer_format_and_a_folder_that_others_can_write(kflow, node, tmp_path):
    own = tmp_path / "disk" / f"kflow-{os.geteuid()}"
    own.mkdir(parents=True)
    own.chmod(0o777)
    with StandIn(doubler) as model, waiting(kflow, *doubling(kflow, model, 1)) as (_, folder):
        assert "not yours alone" in node("shard", folder, "--index", 0, status=1).stderr
        plan = json.loads((folder / "round.json").read_text())
        (folder / "round.json").write_text(json.dumps(plan | {"version": 2}))
        assert "newer kflow" in node("shard", folder, "--index", 0, status=2).stderr
