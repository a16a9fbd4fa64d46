import json
import signal

import pytest
from support.batch import (
    DOUBLING,
    ECHO,
    TOKENS_PER_TURN,
    TURNS,
    check_doubled_once,
    doubler,
    doubling,
    questions,
    results_of,
    write_lines,
)
from support.flows import query, wait_until, write_flow
from support.models import QuotaSpent, Stall, StandIn, Status

PEEK = """
    name: peek
    outputs: [Content]
    steps:
      - action: append
        with: {File: a.txt, Line: end}
"""
PATCH = "--- a/a.txt\n+++ b/a.txt\n@@ -1 +1 @@\n-{}\n+{}\n"


def batch(kflow, flow, lines, *args, **options):
    done = kflow("batch", write_flow(kflow, flow), write_lines(kflow, lines), *args, **options)
    return results_of(done.stdout), done.stderr


def values(results, name):
    return [result.get("outputs", {}).get(name) for result in results]


def test_results_come_in_the_order_of_the_lines(kflow):
    (kflow.cwd / "text").write_text("from a file")
    lines = [{"Text": "slow", "Milliseconds": 100}, "", "# a note", {"Text": "@text"}, {}, {}]
    results, summary = batch(kflow, ECHO, lines, "--text", "common")

    assert values(results, "Echo") == ["slow", "from a file", "common", "common"]
    assert [result["line"] for result in results] == [1, 4, 5, 6]
    assert len({result["run"] for result in results}) == 4
    assert "4 finished" in summary and "2 common" in summary
    assert kflow.spans(results[1]["run"])[1]["Results"] == {"Echo": "from a file"}


def test_a_bad_line_fails_alone(kflow, repo):
    repo.commit({"a.txt": "one\n"})
    bad = {
        "{": "bad JSON at column",
        "[1]": "must be a JSON object",
        '{"Txt": "a"}': "did you mean 'Text'",
        '{"Text": "@gone"}': "No such file",
        '{"Patch": "gone"}': "No such file",
        '{"Patch": 1}': "must be a string",
        '{"Rev": "v9"}': "there is no commit 'v9'",
    }
    results, log = batch(kflow, ECHO, [*bad, {"Text": "good"}], "--src", repo, status=1)

    assert results[-1]["outputs"] == {"Echo": "good"}
    for result, message in zip(results, bad.values(), strict=False):
        assert result["status"] == "failed" and message in result["error"]
    assert "1 finished, 7 failed" in log and "line 7: there is no commit" in log


def test_each_line_has_its_own_patch_and_revision(kflow, repo):
    old = repo.commit({"a.txt": "one\n"})
    repo.commit({"a.txt": "two\n"})
    (kflow.cwd / "new.patch").write_text(PATCH.format("two", "three"))
    (kflow.cwd / "old.patch").write_text(PATCH.format("one", "other"))
    lines = [{}, {"Rev": old}, {"Patch": "new.patch"}, {"Patch": "old.patch", "Rev": "HEAD~"}]
    lines += [{"Rev": "HEAD~.."}, {"Patch": "old.patch"}]
    results, _ = batch(kflow, PEEK, lines, "--src", repo, status=1)

    seen = [text and text.split()[0] for text in values(results, "Content")]
    assert seen == ["two", "one", "three", "other", "two", None]
    assert "a.txt" in results[-1]["error"]
    assert (results[3]["patch"], results[3]["rev"]) == ("old.patch", "HEAD~")


def test_only_what_has_changed_runs_again(kflow, repo):
    repo.commit({"a.txt": "one\n"})
    patch = kflow.cwd / "p.patch"
    patch.write_text(PATCH.format("one", "two"))
    lines = [{}, {"Patch": "p.patch"}]
    first, _ = batch(kflow, PEEK, lines, "--src", repo)

    patch.write_text(PATCH.format("one", "three"))
    second, log = batch(kflow, PEEK, ["# moved down", *lines], "--src", repo)
    assert second[0]["run"] == first[0]["run"] and "(1 of them earlier)" in log
    assert values(second, "Content")[1].startswith("three")

    repo.commit({"a.txt": "new\n"})
    moved, log = batch(kflow, PEEK, [{}], "--src", repo)
    held, _ = batch(kflow, PEEK, [{}], "--src", repo, "--rev", "HEAD~")
    assert "3 of its stored runs are not used" in log
    assert values(moved, "Content")[0].startswith("new") and held == first[:1]


def test_a_batch_is_listed_and_deleted_by_its_id(kflow):
    batch(kflow, ECHO, [{}], "--id", "night")
    batch(kflow, ECHO, [{}, {}], "--id", "nightly")
    assert len(json.loads(kflow("runs", "--batch", "nightly", "--json").stdout)) == 2
    kflow("rm", "--batch", "night")
    assert query(kflow, "SELECT count(*) FROM runs") == [(2,)]


def test_expectations_are_checked_on_each_line(kflow):
    _, log = batch(kflow, ECHO, [{"Text": "a"}, {"Text": "b"}], "--expect", "Echo=a", status=4)
    assert "line 2: expected Echo to be a" in log and "line 1:" not in log


@pytest.mark.parametrize(
    ("content", "args", "message"),
    [
        (b'[{"N": 1},\n{"N": 2}]', [], "one JSON array"),
        (b'{\n  "N": 1\n}', [], "jq -c"),
        ('{"N": 1}'.encode("utf-16"), [], "UTF-16"),
        (b"{}", [], "needs a model"),
        (b"{}", ["--rev", "HEAD"], "not in a git repository"),
        (b"{}", ["--src", "/"], "not in a git repository"),
        (b"{}", ["--input", "other.json"], "M is not a known field"),
        (b"{}", ["--max-runs", "0"], "--max-runs needs a number"),
        (b"{}", ["--on", "mars"], "slurm or shards"),
    ],
)
def test_what_all_lines_share_is_refused_once(kflow, content, args, message):
    (kflow.cwd / "in").write_bytes(content)
    (kflow.cwd / "other.json").write_text('{"M": 1}')
    done = kflow("batch", write_flow(kflow, DOUBLING), "in", *args, status=2)
    assert message in done.stderr and done.stdout == ""


def test_requests_have_one_limit(kflow):
    with StandIn(doubler, latency=0.02) as model:
        done = kflow(*doubling(kflow, model, 8), "--max-requests", 3)
    check_doubled_once(kflow, done.stdout, 8)
    assert model.most_at_once == 3


def test_one_budget_holds_for_all_runs_and_all_attempts(kflow):
    with StandIn(doubler) as model:
        args = doubling(kflow, model, 8)
        for _ in range(2):
            done = kflow(*args, "--max-tokens", 10 * TOKENS_PER_TURN, status=3)
            assert len(model.requests) == 10 and "--max-tokens" in done.stderr
            assert len(results_of(done.stdout)) == 8
        check_doubled_once(kflow, kflow(*args).stdout, 8)
    assert set(questions(model).values()) == {1}


def test_a_refusal_says_nothing_of_what_requests_cost(kflow):
    faults = [Status(403)]
    with StandIn(lambda talk: faults.pop() if faults else doubler(talk)) as model:
        kflow(*doubling(kflow, model, 20), "--max-tokens", 2 * TOKENS_PER_TURN, status=3)
    assert len(model.requests) == 3


def test_other_lines_have_a_budget_of_their_own(kflow):
    with StandIn(doubler) as model:
        options = ["--model", model.spec, "--max-tokens", TURNS * TOKENS_PER_TURN]
        for number in (1, 2):
            batch(kflow, DOUBLING, [{"N": number}], *options)
        piped = [
            kflow("batch", "./flow.yaml", "-", *options, stdin=json.dumps({"N": number})).stdout
            for number in (1, 2)
        ]
    assert len({json.loads(line)["run"].split(".")[0] for line in piped}) == 2


def test_a_run_that_spends_its_own_budget_stops_no_other(kflow):
    kflow.configure(f"budget: {{tokens: {TOKENS_PER_TURN}}}")
    with StandIn(doubler) as model:
        done = kflow(*doubling(kflow, model, 3), "--max-runs", 1, status=3)
    assert [result["status"] for result in results_of(done.stdout)] == ["paused"] * 3
    assert "raise it with budget.tokens in config.yaml" in done.stderr


def test_a_spent_quota_starts_no_more_runs(kflow):
    with StandIn(lambda talk: QuotaSpent() if talk.prompt == "1" else doubler(talk)) as model:
        done = kflow(*doubling(kflow, model, 3), "--max-runs", 1, "--id", "q", status=3)
    statuses = [result["status"] for result in results_of(done.stdout)]
    assert statuses == ["finished", "paused", "pending"]

    with StandIn(doubler) as other:
        check_doubled_once(kflow, kflow(*doubling(kflow, other, 3), "--id", "q").stdout, 3)
    assert len(other.requests) == 2 * TURNS


def test_a_failed_run_is_tried_again_from_where_it_failed(kflow):
    faults = [Status(403)]

    def script(talk):
        return faults.pop() if faults and (talk.prompt, talk.step) == ("1", 1) else doubler(talk)

    with StandIn(script) as model:
        args = doubling(kflow, model, 3)
        assert results_of(kflow(*args, status=1).stdout)[1]["status"] == "failed"
        check_doubled_once(kflow, kflow(*args).stdout, 3)
    assert len(model.requests) == 3 * TURNS + 1


def test_an_interrupted_batch_goes_on(kflow):
    stalling = [True]
    with StandIn(lambda talk: Stall() if stalling and talk.step else doubler(talk)) as model:
        args = doubling(kflow, model, 3)
        with kflow.start(*args) as process:
            wait_until(lambda: len(model.requests) == 6)
            assert "already running" in kflow(*args, status=2).stderr
            process.send_signal(signal.SIGINT)
            out, log = process.communicate()
        assert (process.returncode, out) == (130, "") and "same command again" in log

        late = kflow(*args, "--max-time", "0.2s", status=3)
        assert len(results_of(late.stdout)) == 3 and "--max-time" in late.stderr
        stalling.clear()
        check_doubled_once(kflow, kflow(*args).stdout, 3)
