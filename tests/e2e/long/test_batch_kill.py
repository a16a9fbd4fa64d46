"""A batch that is killed at any moment gives each result once."""

import random
import socket
import threading

from support.batch import (
    ECHO,
    TURNS,
    check_doubled_once,
    doubler,
    doubling,
    questions,
    read_until,
    results_of,
    write_lines,
)
from support.flows import query, statuses, wait_until, write_flow
from support.models import StandIn
from support.repo import Repo

LINES = 120
AT_ONCE = 6


def test_kills_lose_nothing_but_the_requests_under_way(kflow):
    chance = random.Random(9)
    printed = []
    with StandIn(doubler, latency=0.01) as model:
        args = [*doubling(kflow, model, LINES), "--max-requests", AT_ONCE]
        for goal in sorted(chance.sample(range(1, LINES * TURNS - 50), 8)):
            with kflow.start(*args) as process:
                wait_until(lambda goal=goal: len(model.requests) >= goal)
                process.kill()
                printed.append(process.communicate()[0])
        whole = kflow(*args).stdout

    check_doubled_once(kflow, whole, LINES)
    assert all(whole.startswith(part) for part in printed) and printed[-1]
    assert questions(model).total() <= LINES * TURNS + len(printed) * AT_ONCE
    assert query(kflow, "PRAGMA integrity_check") == [("ok",)]


def test_a_reader_that_stalls_stalls_no_run(kflow):
    text = "x" * 100_000
    lines = write_lines(kflow, [{"Text": text}] * 9)
    with kflow.start("batch", write_flow(kflow, ECHO), lines) as process:
        read_until(process.stderr, "9 lines")
        wait_until(lambda: list(statuses(kflow).values()) == ["finished"] * 9)
        results = results_of(process.communicate()[0])
    assert [result["outputs"]["Echo"] for result in results] == [text] * 9


def test_a_slow_download_holds_up_no_other_line(kflow):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}/fix.patch"
        lines = write_lines(kflow, [{"Patch": url, "Text": "far"}, {"Text": "near"}])
        flow = write_flow(kflow, ECHO)
        repo = Repo.create(kflow.cwd / "repo")
        with kflow.start("batch", flow, lines, "--src", repo) as process:
            wait_until(lambda: list(statuses(kflow).values()) == ["finished"], 30)
            process.terminate()
            process.communicate()
    assert process.returncode == 130


def test_runs_that_wait_for_a_model_keep_no_other_waiting(kflow):
    others_are_done = threading.Event()

    def script(talk):
        if int(talk.prompt) < 20:
            assert others_are_done.wait(60)
        return doubler(talk)

    with StandIn(script) as model, kflow.start(*doubling(kflow, model, 60)) as process:
        wait_until(lambda: len(model.requests) == 20 + 40 * TURNS)
        others_are_done.set()
        assert len(results_of(process.communicate()[0])) == 60
