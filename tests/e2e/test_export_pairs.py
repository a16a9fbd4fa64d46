"""export-pairs, and what train.py refuses before it needs PyTorch."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from support import ROOT
from support.cli import Kflow
from support.models import Call, StandIn
from support.revisions import bug_of, remember, report, revised


@pytest.fixture(scope="module")
def filled(tmp_path_factory):
    home = tmp_path_factory.mktemp("pairs")
    kflow = Kflow(home, cwd=home)
    remember(
        kflow,
        revised("first", 0),
        revised("second", 20, "Could you add a selftest for this?", tags="PATCH net v2"),
        # Both patches are posted before the cut-off, but one is accepted after it.
        [report("twin", 0)],
        revised("across", 58, also=["twin"]),
        revised("last", 90),
    )
    return kflow


@pytest.fixture(scope="module")
def export(filled):
    return filled.run("export-pairs", "--cut-off", "2024-03-01")


def pairs_in(export, name):
    text = Path(export["Folder"], f"{name}.jsonl").read_text()
    return [json.loads(line) for line in text.splitlines()]


def answer_of(pair):
    return json.loads(pair["messages"][2]["tool_calls"][0]["function"]["arguments"])


def test_the_split_is_by_time_and_by_fix(export):
    assert [export[key] for key in ("Train", "HeldOut", "LeftOut", "IdCount")] == [2, 2, 0, 5]
    for name, bugs in ("train", ["first", "second"]), ("held-out", ["twin", "across", "last"]):
        ids = Path(export["Folder"], f"{name}-ids.txt").read_text().split()
        assert ids == sorted(map(bug_of, bugs))


def test_a_prompt_knows_only_earlier_fixes(export):
    first, second = (pair["messages"][1]["content"] for pair in pairs_in(export, "train"))
    assert "if (!data)" in first and "close.c" not in first
    assert "fs/first/close.c" in second and "fs/second/close.c" not in second


def test_answers(export):
    first, second = pairs_in(export, "train")
    advice = answer_of(first)
    assert advice["RootCause"] == (
        "The fix belongs in fs/first/close.c (first_close), in no function of the stack. "
        "Closing frees the data while a reader uses it."
    )
    assert "This races with close" in advice["Constraints"]
    assert "Fix it by locking in first_close()." in advice["Strategy"]
    assert "changes fs/first/read.c (first_read), which the fix need not" in advice["Pitfalls"]
    assert (first["requests"], second["requests"]) == (["tags"], ["tags", "tree", "tests"])
    assert all(word in answer_of(second)["Pitfalls"] for word in ("Fixes tag", "tree", "selftest"))


def test_a_pair_is_what_the_advisor_is_asked_and_may_answer(filled, export):
    pair = pairs_in(export, "train")[1]
    case = filled.tool("training-case", {"Bug": pair["bug"], "Version": 1})
    inputs = {name: case[name] for name in ("CrashReport", "CandidatePatch")}
    (filled.cwd / "in.json").write_text(json.dumps(inputs | {"Before": "2024-01-22"}))
    with StandIn([Call("set-results", **answer_of(pair))]) as model:
        advice = filled.run("advise", "--input", "in.json", "--model", f"advisor={model.spec}")
    sent = model.requests[0].body
    assert (sent["messages"], sent["tools"]) == (pair["messages"][:2], pair["tools"])
    assert answer_of(pair).items() <= advice.items()


def test_the_usual_cut_off_holds_out_the_newest(filled):
    cases = filled.tool("training-plan", {})["Cases"]
    assert [case["HeldOut"] for case in cases] == [False, False, False, True]


def test_an_empty_memory(kflow):
    assert "kflow run ingest --sources" in kflow("run", "export-pairs", status=2).stderr


def test_the_script_refuses_what_would_spoil_an_adapter(export, tmp_path):
    def complaint(train, held_out):
        (tmp_path / "train.jsonl").write_text(train)
        (tmp_path / "held-out.jsonl").write_text(held_out)
        command = [sys.executable, ROOT / "plugins/training/train.py", tmp_path, tmp_path]
        return subprocess.run(command, capture_output=True, text=True).stderr

    one, other = (json.dumps(pair) for pair in pairs_in(export, "train"))
    assert "is in both" in complaint(one, one)
    assert "entry 2 is not a pair" in complaint(f"{one}\n{other[:99]}", other)
    assert "is not empty" in complaint(f"\ufeff{one}\r\n\r\n", other)
