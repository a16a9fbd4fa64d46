"""A batch that is killed at any moment gives each result once."""

import os
import random
import threading

from support.batch import TURNS, check_doubled_once, doubler, doubling, questions, results_of
from support.flows import query, wait_until
from support.models import StandIn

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
    reading, writing = os.pipe()
    os.set_blocking(writing, False)
    filled = os.write(writing, b"\n" * (1 << 20))
    os.set_blocking(writing, True)

    with StandIn(doubler) as model, kflow.start(*doubling(kflow, model, 9), stdout=writing) as run:
        os.close(writing)
        wait_until(lambda: len(model.requests) == 9 * TURNS)
        with open(reading) as pipe:
            output = pipe.read()[filled:]
        assert run.wait() == 0
    check_doubled_once(kflow, output, 9)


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
