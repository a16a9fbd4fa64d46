"""kflow check: every mistake at once, each at its place."""

import re

import pytest
from support import ROOT
from support.flows import write_flow


def mistakes(kflow, text):
    """Each mistake as the text that its line and column point to, and its message."""
    report = kflow("check", write_flow(kflow, text), status=2).stderr
    found = []
    for path, line, column, message in re.findall(r"^(/.*?):(\d+):(\d+): (.*)$", report, re.M):
        with open(path) as file:
            lines = [*file.read().split("\n"), ""]
        found.append((lines[int(line) - 1][int(column) - 1 :], message))
    assert found, report
    return found


def assert_mistakes(found, expected):
    assert len(found) == len(expected), found
    for (text, message), (start, words) in zip(found, expected, strict=True):
        assert text.startswith(start) and words in message, (text, message)


def test_shipped_flows_have_no_mistakes(kflow):
    names = sorted(path.stem for path in (ROOT / "flows").glob("*.yaml"))
    assert kflow("check", *names).stdout.count(": ok") == len(names) > 0
    assert [line.split()[0] for line in kflow("flows").stdout.splitlines()] == names


def test_all_mistakes_come_at_once(kflow):
    flow = """
        descripton: Many mistakes
        inputs:
          Symbol: {type: strng}
          Words: [string]
        outputs: [Anser]
        steps:
          - action: greper
          - action: add
            with: {A: "{{Words}}", C: 1}
            as: {Summ: Total}
          - action: read-file
            with: {File: "é {{Later}}", FirstLine: one, LineCount: 1}
          - set: {Later: x}
          - loop: forever
            steps: [{action: echo}]
          - agent: helper
            instruction_file: nowhere.md
            prompt: |
              A first line.
              Then {{ Symbl }}.
            tools: [read-fil]
            results: {Answer: string}
    """
    assert_mistakes(
        mistakes(kflow, flow),
        [
            ("descripton", "did you mean 'description'"),
            ("strng", "did you mean 'string'"),
            ("Anser", "never set; did you mean 'Answer'"),
            ("greper", "unknown tool 'greper'; did you mean 'grepper'"),
            ('"{{Words}}"', "must be of type int, not list of string"),
            ("C: 1", "no argument 'C'"),
            ("Summ", "did you mean 'Sum'"),
            ("Later}}", "used before it is set"),
            ("one", "must be of type int"),
            ("loop: forever", "a loop needs a bound"),
            ("echo}", "echo needs 'Text'"),
            ("nowhere.md", "is missing"),
            ("Symbl }}", "did you mean 'Symbol'"),
            ("read-fil]", "did you mean 'read-file'"),
        ],
    )


@pytest.mark.parametrize(
    ("steps", "start", "words"),
    [
        ("[{acton: echo}]", "acton", "did you mean 'action'"),
        ("[just text]", "just", "a step needs one of"),
        ("[{set: {A: 1}, when: Mode == 'quik'}]", "'quik'", "must be one of"),
        ("[{set: {A: 1}, when: Mode > 2}]", "2", "cannot compare string > int"),
        ("[{set: {A: 1}, when: Mode Mode}]", "Mode}", "expected 'and', 'or'"),
        ("[{set: {Mode: 1}}]", "Mode: 1", "cannot become int"),
        ("[{set: {A: '{{Mode.X}}'}}]", "X}}", "has no field"),
        ("[{fail: '{{#if Mode}}x'}]", "'}]", "expected {{/if}}"),
        ("[{fail: 'x{{/if}}'}]", "{{/if", "expected an {{#if}}"),
        ("[{fail: '{{Mode'}]", "'}]", "expected '}}'"),
        ("[{fail: {{Mode}}}]", "{Mode", "in quotes"),
        (
            "[{if: Mode, then: [{set: {A: 1}}], else: [{fail: '{{A}}'}]}]",
            "A}}'",
            "before it is set",
        ),
        ("[{foreach: Mode, steps: []}]", "Mode,", "needs a list"),
        ("[{parallel: [{set: {A: 1}}, {set: {A: 2}}]}]", "{set: {A: 2", "also sets 'A'"),
        ("[{candidates: 2, steps: [], pick: []}]", "pick", "must set Pick"),
        ("[{agent: a}]", "{agent", "'prompt' is missing"),
        ("[{agent: a, prompt: p, model: 'gemini:x'}]", "'gemini", "names a role"),
        ("[{agent: a, prompt: p, timeout: soon}]", "soon", "not a length of time"),
        ("[{agent: a, prompt: p, prompt: q}]", "prompt: q", "given twice"),
        ("[{flow: patch-triag}]", "patch-triag", "did you mean 'patch-triage'"),
    ],
)
def test_one_mistake(kflow, steps, start, words):
    flow = f"inputs: {{Mode: {{type: string, choices: [quick, full]}}}}\nsteps: {steps}\n"
    text, message = mistakes(kflow, flow)[0]
    assert words in message and (text.startswith(start) or start == "'}]"), (text, message)


def test_a_mistake_in_a_prompt_file_is_placed_there(kflow):
    (kflow.cwd / "prompts").mkdir()
    (kflow.cwd / "prompts" / "ask.md").write_text("One.\n\nTwo {{Missing}}.\n")
    flow = write_flow(kflow, "steps: [{agent: a, prompt_file: ask.md}]")
    assert "prompts/ask.md:3:7: variable 'Missing'" in kflow("check", flow, status=2).stderr


def test_flows_that_call_each_other_in_a_circle(kflow):
    write_flow(kflow, "steps: [{flow: pong}]", "ping")
    write_flow(kflow, "steps: [{flow: ping}]", "pong")
    assert_mistakes(mistakes(kflow, "steps: [{flow: ping}]"), [("ping", "ping -> pong -> ping")])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "the file is empty"),
        ("- a list", "not a flow"),
        ("steps: [unclosed", "not valid YAML"),
        ("steps:\n\t- set: {}", "spaces, not tabs"),
        ("steps: []\n---\nsteps: []", "second YAML document"),
        ("version: 2\nsteps: []", "newer kflow"),
        ("steps: " + "[" * 500, "nested more than"),
        (
            "a0: &a0 [x]\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}]\n" for i in range(40)),
            "expands",
        ),
    ],
    ids=lambda value: value[:20],
)
def test_a_file_that_is_no_flow(kflow, text, words):
    assert words in mistakes(kflow, text)[0][1]


def test_a_flow_saved_on_windows_is_the_same_flow(kflow):
    text = "outputs: [A]\n\nsteps:\n  - set:\n      A: |\n        one\n        two\n"
    path = kflow.cwd / "FLOW.YAML"
    path.write_bytes(b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode())
    assert kflow.run(path) == {"A": "one\ntwo\n"}
    path.write_bytes(text.encode("utf-16"))
    assert "save the file as UTF-8" in kflow("check", path, status=2).stderr


def test_a_run_checks_first_and_stores_nothing(kflow):
    flow = write_flow(kflow, "steps: [{action: echo, with: {Text: a}}, {action: nothing}]")
    done = kflow("run", flow, "--json", status=2)
    assert done.stdout == "" and "flow.yaml:1:51: unknown tool" in done.stderr
    assert kflow("runs", "--json").stdout == "[]\n"


def test_a_name_is_never_looked_up_in_the_current_folder(kflow):
    write_flow(kflow, "steps: []", "planted")
    assert "unknown flow 'planted'" in kflow("run", "planted", status=2).stderr
    (kflow.home / "config" / "flows").mkdir(parents=True)
    (kflow.cwd / "planted.yaml").rename(kflow.home / "config" / "flows" / "planted.yaml")
    assert kflow.run("planted") == {}


def test_what_would_fail_or_mislead_only_when_run(kflow):
    flow = """
        inputs: {Done: bool, Count: {type: int, doc: Whole}, Share: number}
        steps:
          - fail: too early
            when: ! Done
          - {action: echo, with: {Text: NULL}}
          - {candidates: 0, limit: , steps: [], pick: true}
          - {loop: back, max: -1, steps: []}
          - {agent: one, prompt: p, tools: [set-results]}
          - {agent: two, prompt: p, results: {Answer: int}, reply: Answer}
          - set: {Count: "{{Share}}"}
          - {action: add, with: {A: "{{Count}}"}}
    """
    assert_mistakes(
        mistakes(kflow, flow),
        [
            ("! Done", "negate with 'not'"),
            ("NULL", "put it in quotes"),
            ("0,", "from 1 up"),
            ("", "limit must be a whole number"),
            ("-1", "from 0 up"),
            ("{agent: one", "'results' is missing"),
            ("Answer}", "is also a result"),
            ('"{{Count}}"', "must be of type int, not number"),
        ],
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [("```yaml\nsteps: []\n```", "Markdown"), ("name:\u00a0x\n# c\nsteps: []", "no-break")],
)
def test_pasted_text_is_named_as_the_cause(kflow, text, cause):
    assert cause in mistakes(kflow, text)[0][1]
