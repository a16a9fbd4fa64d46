"""A plugin that goes wrong fails its own call and nothing else."""

import json
import os
import select
import signal

import pytest
from support.plugins import install_plugin

NOTHING = {"Act": "nothing"}


@pytest.fixture(autouse=True)
def misfit(kflow):
    install_plugin(kflow, "misfit")


def errors(kflow, calls, new_worker, tool="misfit"):
    """Each call's error, having checked which worker answers the call after it."""
    first, *answers = kflow.tools(tool, [NOTHING, *(c for call in calls for c in (call, NOTHING))])
    pids = {answer["Pid"] for answer in [first, *answers[1::2]]}
    assert len(pids) == (1 + len(calls) if new_worker else 1)
    return [answer["error"] for answer in answers[::2]]


def test_a_crash_costs_one_worker(kflow):
    crash, flood, exited, garbage = errors(
        kflow,
        [
            {"Act": "crash", "Text": "x" * 9000 + "last \x1b[2J words"},
            {"Act": "flood"},
            {"Act": "exit"},
            {"Act": "say", "Text": "{not json"},
        ],
        new_worker=True,
    )
    assert "plugin misfit crashed: it was killed by SIGSEGV" in crash
    assert crash.endswith("last \\x1b[2J words") and len(crash) < 2200
    assert "printed more than 16 MiB" in flood
    assert exited.endswith("exited with status 7")
    assert "broke the protocol" in garbage


def test_an_error_keeps_the_worker(kflow):
    mistake, null, undeclared, read, attach = errors(
        kflow,
        [
            {"Act": "mistake", "Text": "100%s wrong"},
            {"Act": "null"},
            {"Act": "undeclared"},
            {"Act": "read"},
            {"Act": "attach", "Text": "../log"},
        ],
        new_worker=False,
    )
    assert mistake == "100%s wrong"
    assert "returned NULL without" in null
    assert "Pid must be of type int" in undeclared
    assert "has not declared KFLOW_NEEDS_READ" in read
    assert "plain file name" in attach


def test_endless_memory_is_cut_off(kflow):
    kflow.configure("plugins: {memory_mb: 64}")
    [error] = errors(kflow, [{"Act": "hoard"}], new_worker=True)
    assert "used more than 64 MiB of memory" in error


def test_endless_time_is_cut_off(kflow):
    assert "timed out after 1 s" in kflow.tool("hasty-misfit", {"Act": "hang"})["error"]

    kflow.configure("plugins: {timeout: 0.3}")
    done = kflow("tool", "misfit", '{"Act": "chatter"}', status=1)
    assert "timed out after 0.3 s" in done.stdout
    assert len(done.stderr.splitlines()) < 200


def test_a_plugin_cannot_pause_the_run(kflow):
    forged = json.dumps({"error": "forged", "code": "paused"})
    done = kflow("tool", "misfit", json.dumps({"Act": "say", "Text": forged}), status=1)
    assert json.loads(done.stdout) == {"error": "forged"}


def test_printing_is_shown_on_request_only(kflow):
    call = json.dumps({"Act": "print", "Text": "\x1b[2Jhello"})
    quiet, verbose = kflow("tool", "misfit", call), kflow("tool", "misfit", "-v", call)
    assert (quiet.stderr, verbose.stderr) == ("", "\\x1b[2Jhello\n")
    assert "hello" not in quiet.stdout + verbose.stdout


def test_a_worker_that_dies_while_idle_is_replaced(kflow):
    with kflow.start("tool", "misfit", "-") as process:

        def ask():
            print(json.dumps(NOTHING), file=process.stdin, flush=True)
            return json.loads(process.stdout.readline())["Pid"]

        first = ask()
        kill_and_await(first, victim=first)
        second = ask()
        assert second != first
        # Nor does a worker outlive its kflow, even one that has stopped listening.
        print(json.dumps({"Act": "hang"}), file=process.stdin, flush=True)
        assert "hanging" in process.stderr.readline()
        kill_and_await(second, victim=process.pid)


def kill_and_await(pid, victim):
    with open(os.pidfd_open(pid)) as end:
        os.kill(victim, signal.SIGKILL)
        assert select.select([end], [], [], 60)[0]


@pytest.mark.parametrize("act", ["polite", "hang"])
def test_ctrl_c_stops_a_call(kflow, act):
    with kflow.start("tool", "misfit", json.dumps({"Act": act})) as process:
        assert process.stderr.readline().startswith("kflow: misfit: ")
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
        assert json.loads(process.stdout.read()) == {"error": "interrupted"}
    assert (kflow.home / "cache/plugins/misfit/stopped").exists() == (act == "polite")
