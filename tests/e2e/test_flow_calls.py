"""Choosing a commit, and calling a flow with its own workspace and models."""

import json

import pytest
from support.flows import write_flow
from support.models import QuotaSpent, StandIn

READ = """
    inputs: {Commit: {type: string, optional: true}}
    outputs: [Contents]
    steps:
      - {checkout: "{{Commit}}", fetch: "origin {{Commit}}"%s}
      - {action: read-file, with: {File: f}}
"""


@pytest.fixture
def old(kflow, repo):
    (kflow.cwd / "old.patch").write_text("--- a/f\n+++ b/f\n@@ -1 +1 @@\n-old\n+patched\n")
    commit = repo.commit({"f": "old\n"})
    repo.commit({"f": "new\n"})
    return commit


@pytest.mark.parametrize(
    "keys, flags, expected",
    [
        ("", [], "old"),
        ("", ["--rev", "HEAD"], "new"),
        ("", ["--worktree"], "new"),
        ("", ["--patch", "old.patch"], "patched"),
        (", keep_change: true", [], "new"),
        (", keep_change: true", ["--patch", "old.patch"], "patched"),
    ],
)
def test_checkout_yields_to_the_user(kflow, repo, old, keys, flags, expected):
    flow = write_flow(kflow, READ % keys)
    assert expected in kflow.run(flow, "--src", repo, "--commit", old, *flags)["Contents"]


@pytest.mark.parametrize("commit, advice", [("master", "not the id"), ("f" * 40, "fetch origin f")])
def test_checkout_takes_only_an_id_that_is_there(kflow, repo, old, commit, advice):
    done = kflow("run", write_flow(kflow, READ % ""), "--src", repo, "--commit", commit, status=2)
    assert advice in done.stderr


def test_checkout_works_in_a_callee_and_not_after_a_read(kflow, repo, old):
    write_flow(kflow, READ % "", "inner")
    outer = "inputs: {Commit: string}\noutputs: [Contents]\nsteps: [%s{flow: inner.yaml}]"
    flags = ["--src", repo, "--commit", old]
    assert "old" in kflow.run(write_flow(kflow, outer % ""), *flags)["Contents"]
    late = write_flow(kflow, outer % "{action: read-file, with: {File: f}}, ")
    assert "cannot move" in kflow("run", late, *flags, status=2).stderr


def test_an_isolated_call_resumes_with_its_edits_and_its_model(kflow, repo, old):
    inner = """
        inputs: {Commit: string}
        outputs: [Contents, Reply]
        steps:
          - checkout: "{{Commit}}"
          - {action: codeeditor, with: {SourceFile: f, CurrentCode: old, NewCode: edited}}
          - {agent: a, prompt: p, reply: Reply}
          - {action: read-file, with: {File: f}}
    """
    outer = """
        inputs: {Commit: string}
        outputs: [Inside, Contents, Reply, Spent, Skipped]
        steps:
          - {flow: inner.yaml, isolated: true, roles: {core: core.2}, usage: Spent,
             as: {Contents: Inside}}
          - {flow: inner.yaml, roles: {core: core.3}, without_model: [{set: {Skipped: true}}]}
          - {action: read-file, with: {File: f}}
    """
    write_flow(kflow, inner, "inner")
    kflow.configure("prices: {second: {input: 1, output: 1}}")
    with StandIn([]) as first, StandIn([QuotaSpent(), "Hello."], model="second") as second:
        flags = ["--src", repo, "--model", first.spec, "--model", f"core.2={second.spec}"]
        kflow("run", write_flow(kflow, outer), "--commit", old, *flags, status=3)
        done = json.loads(kflow("resume", "last", "--json").stdout)
    assert "edited" in done["Inside"] and "new" in done["Contents"]
    assert (done["Reply"], done["Skipped"], done["Spent"]["Models"]) == ("Hello.", True, ["second"])
    assert done["Spent"]["Cost"] == pytest.approx(done["Spent"]["Tokens"] / 1e6) != 0
