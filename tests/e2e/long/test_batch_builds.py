"""What the runs of a batch build, they build once and within one limit."""

import pytest
from support.batch import results_of, write_lines
from support.flows import write_flow
from support.plugins import install_plugin
from support.sandbox import shell

FLOW = """
name: build
inputs:
  Request: {type: object}
outputs: [Reply]
steps:
  - action: sandboxed
"""
SEARCH = """
name: search
inputs:
  Expression: {type: string}
outputs: [Output]
steps:
  - action: grepper
"""
TIMED = "date +%s%N; sleep 0.5; date +%s%N"


def build_all(kflow, repo, requests, *args):
    repo.commit({"a": ""})
    install_plugin(kflow, "sandboxed")
    (kflow.cwd / "build.yaml").write_text(FLOW)
    lines = write_lines(kflow, [{"Request": request} for request in requests])
    done = kflow("batch", "./build.yaml", lines, "--src", repo, "--sandbox", "jail", *args)
    return [result["outputs"]["Reply"] for result in results_of(done.stdout)]


def most_at_once(replies):
    times = [list(map(int, reply["Output"].split())) for reply in replies]
    return max(sum(start <= now < end for start, end in times) for now, _ in times)


def test_the_same_layer_is_built_once(kflow, repo):
    replies = build_all(kflow, repo, [shell(TIMED, Key="base")] * 20)
    assert sum(not reply["Cached"] for reply in replies) == 1
    assert len({reply["Output"] for reply in replies}) == 1


def test_builds_take_turns_that_do_not_count_as_their_time(kflow, repo):
    builds = [shell(TIMED, Key=f"build {number}", Timeout=3) for number in range(14)]
    replies = build_all(kflow, repo, builds, "--max-builds", 2)
    assert not any(reply["TimedOut"] for reply in replies)
    assert most_at_once(replies) == 2


@pytest.mark.parametrize(("lines", "is_indexed"), [(3, False), (12, True)])
def test_a_large_batch_waits_for_one_index(kflow, repo, lines, is_indexed):
    repo.commit({f"{number}.c": f"int value{number};\n" for number in range(600)})
    inputs = write_lines(kflow, [{"Expression": f"value{number};"} for number in range(lines)])
    done = kflow("batch", write_flow(kflow, SEARCH), inputs, "--src", repo)

    for number, result in enumerate(results_of(done.stdout)):
        assert f"{number}.c" in result["outputs"]["Output"]
    assert len(list(kflow.home.rglob("*.index"))) == is_indexed
