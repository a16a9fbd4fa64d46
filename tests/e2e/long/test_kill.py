"""A run that is killed again and again ends as the unbroken one does."""

import json
import random
import time
from collections import Counter

from support.flows import query, wait_until, write_flow
from support.models import Call, StandIn, Turn

KILLS = 200
FLOW = """
    outputs: [Counts, Number, Error, Output]
    steps:
      - loop: rounds
        max: 2
        counter: Round
        steps:
          - {action: append, with: {File: log, Line: "round {{Round}}"}}
          - foreach: [a, b, c]
            limit: 3
            steps:
              - agent: writer
                prompt: "{{Item}}-{{Round}}"
                tools: [append, echo, {agent: clerk, description: Answers}]
                results: {Count: int}
                validate: {tool: round-down, with: {Most: 50}}
            collect: {Counts: Count}
          - parallel:
              - {action: append, with: {File: left, Line: "counts {{Counts}}"}, as: {Content: Left}}
              - {action: append, with: {File: right, Line: "{{Round}}"}, as: {Content: Right}}
      - candidates: 3
        counter: Number
        steps:
          - {agent: writer, prompt: "pick-{{Number}}", tools: [append, echo], results: {Count: int}}
          - {fail: dropped, when: Number == 1}
        pick: Count > 0
      - try:
          - {action: append, with: {File: log, Line: tried}}
          - {action: echo, with: {Text: failure}}
      - action: patch-diff
"""


def script(talk):
    if not talk.tools:
        return f"About {talk.prompt}."
    file = talk.prompt.split("-")[0]
    # The count depends on the whole history, so one that is restored wrongly shows.
    count = len(repr(talk.messages)) % 40 + 2
    return [
        Turn(
            thoughts="Start.",
            calls=[Call("append", File=file, Line=talk.prompt), Call("echo", Text="mistake")],
        ),
        "",
        Turn(calls=[Call("clerk", Question=talk.prompt), Call("echo", Text="x", Milliseconds=3)]),
        Call("append", File=file, Line="again"),
        Call("set-results", Count=count),
    ][sum(message.role != "model" for message in talk.messages) - 1]


def model_calls(kflow, run, finished):
    sql = """SELECT count(*) FROM spans JOIN runs ON run = number
             WHERE runs.id = ? AND type = 'llm' AND (settled IS NOT NULL) = ?"""
    return query(kflow, sql, run, finished)[0][0]


def test_killed_at_random_moments(kflow, repo):
    repo.commit({"log": "base\n"})
    chance = random.Random(20261225)
    with StandIn(script, latency=0.005) as model:
        start = ["run", write_flow(kflow, FLOW), "--src", repo, "--model", model.spec, "--id"]
        began = time.monotonic()
        expected = json.loads(kflow(*start, "unbroken", "--json").stdout)
        duration, calls = time.monotonic() - began, len(model.requests)
        assert expected["Number"] == 2 and "+tried" in expected["Output"]

        kills = Counter()
        while kills.total() < KILLS:
            run, command, in_flight = f"run-{len(kills)}", start, 0
            asked = len(model.requests)
            kills[run] = 0
            while True:
                with kflow.start(*command, run, "--json", "--quiet") as process:
                    # Longer and longer, so that a slow machine gets through as well.
                    time.sleep(chance.uniform(0, duration * (0.4 + 0.02 * kills[run])))
                    process.kill()
                    out, err = process.communicate()
                if process.returncode != -9:
                    break
                kills[run] += 1
                in_flight += model_calls(kflow, run, finished=False)
                if query(kflow, "SELECT 1 FROM runs WHERE id = ?", run):
                    command = ["resume"]

            assert process.returncode == 0, err
            assert json.loads(out) == expected
            assert model_calls(kflow, run, finished=True) == calls
            wait_until(lambda asked=asked: len(model.requests) - asked >= calls)
            assert len(model.requests) - asked <= calls + in_flight

    assert query(kflow, "PRAGMA integrity_check") == [("ok",)]
    assert query(kflow, "PRAGMA foreign_key_check") == []
    assert query(kflow, "SELECT count(*) FROM spans WHERE finished IS NULL") == [(0,)]
