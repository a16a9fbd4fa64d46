"""A small flow with a model, and batches of it."""

import json
import re
import time
from collections import Counter

from support.flows import query, write_flow
from support.models import Call, Turn, Usage

TURNS = 3
TOKENS_PER_TURN = 100

ECHO = """
    name: echo
    inputs:
      Text: {type: string, default: none}
      Milliseconds: {type: int, default: 0}
    outputs: [Echo]
    steps:
      - action: echo
"""
DOUBLING = """
    name: doubling
    inputs:
      N: {type: int}
    outputs: [Twice]
    steps:
      - agent: doubler
        model: core
        instruction: Double it.
        prompt: "{{N}}"
        tools: [add]
        results:
          Twice: {type: int, doc: The double}
"""


def doubler(conversation):
    number = int(conversation.prompt)
    if conversation.step < TURNS - 1:
        call = Call("add", A=number, B=number)
    else:
        call = Call("set-results", Twice=conversation.answers[0]["Sum"])
    return Turn(calls=[call], usage=Usage(TOKENS_PER_TURN - 10, 10))


def write_lines(kflow, lines, name="inputs.jsonl"):
    path = kflow.cwd / name
    texts = (line if isinstance(line, str) else json.dumps(line) for line in lines)
    path.write_text("".join(text + "\n" for text in texts))
    return path


def doubling(kflow, model, count):
    """The arguments for a batch that doubles 0 to COUNT - 1."""
    inputs = write_lines(kflow, [{"N": n} for n in range(count)])
    return ["batch", write_flow(kflow, DOUBLING), inputs, "--model", model.spec]


def results_of(output):
    return [json.loads(line) for line in output.splitlines()]


def questions(model):
    """How often the model was asked each (N, turn)."""
    return Counter((int(talk.prompt), talk.step) for talk in model.conversations)


def check_doubled_once(kflow, output, count):
    """Each line has one result, and one whole run in the store."""
    results = results_of(output)
    assert [result.get("outputs") for result in results] == [{"Twice": 2 * n} for n in range(count)]
    runs = query(kflow, "SELECT id, status, tokens FROM runs")
    tokens = TURNS * TOKENS_PER_TURN
    assert sorted(runs) == sorted((result["run"], "finished", tokens) for result in results)
    spans = query(
        kflow, "SELECT count(*), count(finished), sum(type = 'llm') FROM spans GROUP BY run"
    )
    assert spans == [(2 + 2 * TURNS, 2 + 2 * TURNS, TURNS)] * count


def read_until(stream, pattern):
    """The match in the first line that has one."""
    seen = []
    for line in stream:
        if found := re.search(pattern, line):
            return found
        seen.append(line)
    raise AssertionError("".join(seen))


def after_checkpoint():
    """A shard saves its runs once a second."""
    time.sleep(2.5)
