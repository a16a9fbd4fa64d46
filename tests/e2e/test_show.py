"""Showing, following and comparing runs in a terminal."""

import base64
import contextlib
import json
import os
import pty
import re
import unicodedata

import pytest
from support.flows import statuses, wait_until, write_flow
from support.models import Call, StandIn, Turn, Usage

ECHO = "inputs: {Text: text}\noutputs: [Echo]\nsteps: [{action: echo}]"
AGENT = """
    outputs: [Sum]
    steps:
      - {action: echo, with: {Text: first}}
      - {agent: a, prompt: p, tools: [echo], results: {Sum: int}}
"""
DIFF = "--- a/f.c\n+++ b/f.c\n@@ -1 +1 @@\n-\told();\n+\tnew();\n"


def on_terminal(kflow, *args, **options):
    ours, theirs = pty.openpty()
    shown = b""
    with kflow.start(*args, stdout=theirs, **options), contextlib.suppress(OSError):
        os.close(theirs)
        while piece := os.read(ours, 1 << 16):
            shown += piece
    os.close(ours)
    return shown.decode().replace("\r\n", "\n")


def shown(kflow, *args):
    return json.loads(kflow(*args, "--json").stdout)


def run_agent(kflow, name, texts, status=0, total=1):
    turns = [Call("echo", Text=text) for text in texts] + [Call("set-results", Sum=total)]
    with StandIn([Turn(calls=[call], usage=Usage(input=90, output=10)) for call in turns]) as model:
        kflow("run", write_flow(kflow, AGENT), "--id", name, "--model", model.spec, status=status)


def test_the_failure_is_the_cause_and_not_an_earlier_mistake(kflow):
    run_agent(kflow, "failed", ["mistake", "failure"], status=1)
    assert shown(kflow, "show", "failed", "--failure")["address"] == "/a/turn-2.1"
    assert "Error: the toy is broken" in kflow("show", "failed", "--failure").stdout
    assert "Stopped at: span 6, /a/turn-2.1" in kflow("show", "failed").stdout

    run_agent(kflow, "recovered", ["fine", "mistake", "mistake"])
    done = kflow("show", "recovered", "--failure", "address")
    assert done.stdout == "/a/turn-2.1" and "went on" in done.stderr

    run_agent(kflow, "clean", [])
    assert shown(kflow, "show", "clean", "--failure") is None


@pytest.mark.parametrize(
    ("steps", "text"),
    [
        ("{try: [FAIL], catch: []}, {action: echo, with: {Text: crash}}", "crash"),
        ("{try: [FAIL], catch: []}", "failure"),
        ("{parallel: [[SLOW], [FAIL]]}", "failure"),
    ],
)
def test_the_failure_in_control_flow(kflow, steps, text):
    steps = steps.replace("FAIL", "{action: echo, with: {Text: failure}}")
    slow = "{action: echo, with: {Text: slow, Milliseconds: 600000}, as: {Echo: Slow}}"
    kflow("run", write_flow(kflow, f"steps: [{steps.replace('SLOW', slow)}]"), status=None)
    assert shown(kflow, "show", "last", "--failure")["args"]["Text"] == text


def test_following_ends_when_the_run_dies(kflow):
    flow = write_flow(
        kflow,
        "steps: [{action: add, with: {A: 1}}, "
        "{action: echo, with: {Text: x, Milliseconds: 600000}}]",
    )
    with kflow.start("run", flow, "--id", "r") as run:
        try:
            wait_until(lambda: statuses(kflow))
            follower = kflow.start("show", "r", "--follow")
            assert any("action echo  (unfinished)" in line for line in follower.stdout)
        finally:
            run.kill()
    with follower:
        rest = follower.stdout.read()
    assert follower.returncode == 0 and "Status: interrupted" in rest and "span 2, /echo" in rest


def test_following_gives_the_end_of_each_span(kflow):
    flow = write_flow(
        kflow,
        "steps: [{loop: l, max: 3, steps: [{action: echo, with: {Text: x, Milliseconds: 80}}]}]",
    )
    with kflow.start("run", flow):
        wait_until(lambda: statuses(kflow))
        *spans, run = map(json.loads, kflow("show", "last", "-f", "--json").stdout.splitlines())
    assert sorted(span["seq"] for span in spans if "finished" in span) == list(range(8))
    assert run["status"] == "finished"


def test_a_long_tree_is_folded_but_for_its_failure(kflow):
    flow = write_flow(
        kflow,
        """
        inputs: {Items: [string]}
        steps: [{foreach: Items, limit: 1, steps: [{action: echo, with: {Text: "{{Item}}"}}]}]
        """,
    )
    kflow("run", flow, "--items", json.dumps(["x"] * 210 + ["failure"]), status=1)
    assert "+422 inside, 2 failed" in kflow("show", "last", "--depth", 1).stdout
    assert len(shown(kflow, "show", "last", "--depth", 1)["spans"]) == 2
    assert kflow("show", "last").stdout.count("action echo") == 211
    assert on_terminal(kflow, "show", "last").count("action echo") == 1


def test_text_is_text_and_coloured_on_a_terminal(kflow):
    text = DIFF + "\nLog:\n[    1.5] BUG: KASAN: bad\n12:\treturn 0;\n"
    kflow("run", write_flow(kflow, ECHO), "--text", "-", stdin=text)
    assert "        +\tnew();\n" in kflow("show", "last", 1).stdout
    assert kflow("show", "last", 1, "results.Echo").stdout == text

    coloured = on_terminal(kflow, "show", "last", 1)
    for piece in ("\x1b[32m+\tnew();", "\x1b[31m-\told();", "\x1b[31m BUG", "\x1b[34mreturn"):
        assert piece in coloured
    for args in (["show", "last", 1], ["show", "last"], ["runs", "new"], ["diff", "last", "last"]):
        assert "\x1b" not in on_terminal(kflow, *args, env={"NO_COLOR": "1"})


def test_a_file_in_json(kflow):
    kflow("run", write_flow(kflow, ECHO), "--text", "-", stdin="attach")
    assert base64.b64decode(shown(kflow, "show", "last", 1, "log.txt")["base64"]) == b"a\0log"
    assert "attached are log.txt" in kflow("show", "last", 1, "log", status=2).stderr


def test_every_view_fits_the_width_and_is_harmless(kflow):
    text = "needle \x1b]0;t\x07 \x9b2J \u202e" + "日本語 é" * 40
    run_agent(kflow, "a", [text])
    run_agent(kflow, "b", [text, "mistake"])
    kflow("run", write_flow(kflow, ECHO), "--text", "-", stdin=text)
    views = [["runs", "needle"], ["show", "a"], ["show", "a", 4], ["show", "last", "-f"]]
    for args in [*views, ["diff", "a", "b"], ["diff", "b", "last"]]:
        plain = re.sub("\x1b\\[[0-9;]*m", "", on_terminal(kflow, *args, env={"COLUMNS": "50"}))
        for line in plain.splitlines():
            width = sum(1 + (unicodedata.east_asian_width(c) == "W") for c in line)
            assert width <= 50, line
        in_json = on_terminal(kflow, *args, "--json")
        assert in_json.isascii() and not set(plain + in_json) & set("\x1b\x07\x9b\u202e")


def test_diff(kflow):
    run_agent(kflow, "old", ["same", "a\nb\nc"])
    run_agent(kflow, "new", ["same", "a\nB\nc", "more"], total=2)
    result = shown(kflow, "diff", "old", "new")
    steps = {step["address"]: step for step in result["steps"]}
    assert not result["same"] and result["delta"]["tokens"] == 100
    assert result["first_difference"]["address"] == "/a/turn-2.1"
    assert [steps[at]["change"] for at in ("/echo", "/a", "/a/turn-1.1", "/a/turn-4")] == [
        "same",
        "changed",
        "same",
        "added",
    ]
    assert steps["/a"]["old"]["tokens"] == 300 and steps["/a"]["delta"]["tokens"] == 100

    text = kflow("diff", "old", "new").stdout
    assert "in args.Text:" in text and "    -b\n    +B\n" in text and "Output Sum:" in text
    assert re.search(r"Tokens +300 +400 +\+100", text)
    assert re.search(r"\n- +llm a .* -100\n", kflow("diff", "new", "old").stdout)
    assert shown(kflow, "diff", "old", "old")["same"]


def test_a_terminal_gets_one_line_for_each_tool(kflow):
    names = [tool["name"] for tool in shown(kflow, "tools")]
    *lines, _, hint = on_terminal(kflow, "tools").splitlines()
    assert [line.split()[0] for line in lines] == names and "kflow tools NAME" in hint
    assert "Arguments:" in on_terminal(kflow, "tools", names[0])
