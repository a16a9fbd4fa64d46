"""Inputs, outputs, exit statuses and looking at runs."""

import json
import os
import pty

import pytest
from support.flows import query, write_flow

INPUTS = """
    description: Hands its inputs back.
    inputs:
      CrashReport: {type: text, doc: A report}
      ReproC: {type: string, default: none}
      Times: {type: [int], default: []}
      UseKMSAN: {type: bool, default: true}
    outputs: [CrashReport, ReproC, Times, UseKMSAN]
    steps: []
"""
ECHO = "inputs: {Text: string}\noutputs: [Echo]\nsteps: [{action: echo}]"


def test_inputs_are_flags(kflow):
    flow = write_flow(kflow, INPUTS)
    (kflow.cwd / "report").write_bytes(b"\xef\xbb\xbfBUG \xff\n")
    args = [
        "--crash-report",
        "report",
        "--repro-c=é",
        "--times",
        1,
        "--times",
        "[2, 3]",
        "--use-kmsan",
        "False",
    ]
    assert kflow.run(flow, *args) == {
        "CrashReport": "BUG \ufffd\n",
        "ReproC": "é",
        "Times": [1, 2, 3],
        "UseKMSAN": False,
    }
    assert kflow.run(flow, "--crash-report", "-", stdin="piped")["CrashReport"] == "piped"

    help_text = kflow("run", flow, "--help").stdout
    assert "--crash-report=FILE" in help_text and "Hands its inputs back." in help_text


def test_inputs_from_a_file(kflow):
    (kflow.cwd / "in").mkdir()
    (kflow.cwd / "in" / "report").write_text("BUG")
    given = {"CrashReport": "@report", "ReproC": "@@at", "Times": None, "UseKMSAN": True}
    (kflow.cwd / "in" / "inputs.json").write_text("\ufeff" + json.dumps(given))
    outputs = kflow.run(write_flow(kflow, INPUTS), "--input", "in/inputs.json", "--no-use-kmsan")
    assert outputs == {"CrashReport": "BUG", "ReproC": "@at", "Times": [], "UseKMSAN": False}


@pytest.mark.parametrize(
    ("args", "stdin", "words"),
    [
        ([], "", "needs the input CrashReport (--crash-report FILE)"),
        (["--crash-report", "nowhere"], "", "cannot read nowhere"),
        (["--times", "x"], "", "--times: the value must be of type int"),
        (["--bogus"], "", "unknown option --bogus; see"),
        (["--crashreport=x"], "", "did you mean '--crash-report'?"),
        (["extra"], "", "unexpected argument 'extra'"),
        (["--input", "-"], '{"CrashReprot": ""}', "did you mean 'CrashReport'"),
        (["--input", "-"], '{"CrashReport": ', "bad JSON at line 1"),
        (["--input", "-"], "[]", "one JSON object"),
        (["--crash-report", "-", "--expect", "Time=1"], "", "did you mean 'Times'"),
        (["--crash-report", "-", "--id", "a/b"], "", "cannot be a run's id"),
        (["--crash-report", "-", "--max-tokens", "lots"], "", "needs a number"),
    ],
)
def test_bad_usage(kflow, args, stdin, words):
    done = kflow("run", write_flow(kflow, INPUTS), *args, stdin=stdin, status=2)
    assert words in done.stderr and done.stdout == ""


def test_help_takes_a_command(kflow):
    assert kflow("help").stdout == kflow("--help").stdout
    assert "--crash-report=FILE" in kflow("help", "run", write_flow(kflow, INPUTS)).stdout
    assert "use 'kflow diff RUN RUN'" in kflow("diff", status=2).stderr


def test_a_log_may_hold_any_character(kflow):
    given = json.dumps({"CrashReport": "a\0b\udc80"})
    outputs = kflow.run(write_flow(kflow, INPUTS), "--input", "-", stdin=given)
    assert outputs["CrashReport"] == "a\ufffdb\ufffd"


def test_expectations(kflow):
    args = ["run", write_flow(kflow, INPUTS), "--crash-report", "-", "--json"]
    kflow(*args, "--expect", "UseKMSAN=true", "--expect", "ReproC=none", "--expect", "Times=[]")
    done = kflow(*args, "--expect", "ReproC=some", status=4)
    assert (
        json.loads(done.stdout)["ReproC"] == "none" and "expected ReproC to be some" in done.stderr
    )


def test_a_mistake_in_the_config_has_its_place(kflow):
    kflow.configure("models: {default: none}\nbudget:\n  token: 5\n")
    done = kflow("run", write_flow(kflow, "steps: []"), status=2)
    assert "config.yaml:3:3: unknown key 'token'; did you mean 'tokens'?" in done.stderr


def test_naming_runs(kflow):
    flow = write_flow(kflow, ECHO)
    assert "no runs yet" in kflow("show", "last", status=2).stderr
    for name in ("ab", "abc", "abd-long"):
        kflow.run(flow, "--text", name, "--id", name)
    found = [kflow.spans(name)[0]["Results"]["Echo"] for name in ("ab", "abc", "abd", "last")]
    assert found == ["ab", "abc", "abd-long", "abd-long"]
    assert "more than one run" in kflow("show", "a", status=2).stderr
    assert "already a run 'ab'" in kflow("run", flow, "--text", "x", "--id", "ab", status=2).stderr
    assert [line.split()[0] for line in kflow("runs").stdout.splitlines()] == [
        "ID",
        "abd-long",
        "abc",
        "ab",
    ]


def test_show_gives_the_tree_a_span_and_an_attachment(kflow):
    kflow.run(write_flow(kflow, ECHO), "--text", "attach")
    assert "    1   action echo  (" in kflow("show", "last").stdout
    for name in ("1", "/echo", "echo"):
        assert "Results:\n    Echo: attach\nAttached: log.txt" in kflow("show", "last", name).stdout
    assert kflow("show", "last", "1", "log.txt").stdout == "a\0log"


def test_recorded_text_cannot_drive_the_terminal(kflow):
    text = "a\x1b]0;title\x07\rb"
    done = kflow("run", write_flow(kflow, ECHO), "--text", text)
    views = [
        done.stdout + done.stderr,
        kflow("runs").stdout,
        kflow("show", "last").stdout,
        kflow("show", "last", 1).stdout,
    ]
    assert all("title" in view and not set(view) & set("\x1b\x07") for view in views)
    assert kflow.spans()[1]["Args"] == {"Text": text}


def test_progress_is_live_on_a_terminal_and_plain_in_a_pipe(kflow):
    flow = write_flow(kflow, "steps: [{action: echo, with: {Text: x, Milliseconds: 250}}]")
    ours, theirs = pty.openpty()
    kflow("run", flow, stderr=theirs)
    shown = os.read(ours, 1 << 16).decode()
    os.close(ours)
    os.close(theirs)
    assert "\r\x1b[K- " in shown and "\r\x1b[K  action echo  (" in shown

    piped = kflow("run", flow).stderr
    assert "\n  action echo  (" in piped and "\x1b" not in piped
    assert kflow("run", flow, "--quiet").stderr == ""


def test_a_store_that_is_not_ours_is_left_alone(kflow):
    kflow("runs")
    query(kflow, "PRAGMA user_version = 999")
    assert "written by a newer kflow" in kflow("runs", status=1).stderr

    store = kflow.home / "data" / "trajectories.db"
    store.write_text("not a database " * 100)
    assert "move it aside" in kflow("runs", status=1).stderr
    assert store.read_text() == "not a database " * 100
