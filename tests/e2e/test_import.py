"""Taking in aflow's spans, the dashboard's JSON and the text of its page."""

import json
import random

import pytest
from support.flows import query, statuses, write_flow

TREE = [
    (0, "flow", "flow", {"Args": {"Word": "hello"}, "Results": {"Count": 3, "Answer": "Three."}}),
    (1, "agent", "adder", {"Prompt": "Add.\n\nReply:\nResults: \nnone", "Reply": "Three."}),
    (2, "llm", "adder", {"Model": "m", "Error": "busy"}),
    (2, "llm", "adder", {"Model": "m", "InputTokens": 10, "OutputTokens": 2, "Thoughts": "Hm é."}),
    (2, "tool", "append", {"Args": {"File": "log", "Line": "x"}, "Results": {"Content": "x\n"}}),
    (2, "tool", "set-results", {"Args": {"Count": 3}, "Results": {"Count": 3}}),
    (2, "llm", "adder", {"Model": "m", "InputTokens": 20, "OutputThoughtsTokens": 5}),
]  # fmt: skip
SPANS = [
    {"Seq": seq, "Nesting": nesting, "Type": kind, "Name": name}
    | {"Started": "2026-01-01T10:00:00.000000Z", "Finished": "2026-01-01T10:02:00.000000Z"}
    | rest
    for seq, (nesting, kind, name, rest) in enumerate(TREE)
]
FLOW = """
    inputs: {Word: string}
    outputs: [Count, Answer]
    steps:
      - {agent: adder, prompt: "{{ Word }}", tools: [append], results: {Count: int}, reply: Answer}
"""


def as_job(spans):
    def convert(span):
        texts = {key: json.dumps(span.get(key)) for key in ("Args", "Results")}
        rest = {key: value for key, value in span.items() if key != "Finished"}
        return {"Error": "", "InputTokens": 0, "Duration": 120 * 10**9} | rest | texts

    job = {"Job": {"Description": "a bug"}, "Trajectory": list(map(convert, spans)), "Args": None}
    return json.dumps(job)


def as_page(spans):
    text = "AI Trajectory\n\nSeq Timestamp Type Name Duration\n"
    for span in spans:
        fields = span | {key: json.dumps(span.get(key), indent=2) for key in ("Args", "Results")}
        if "InputTokens" in span:
            fields["Tokens"] = (
                f"\tinput: {span['InputTokens']}\n\toutput: {span.get('OutputTokens', 0)}\n"
                f"\tthoughts: {span.get('OutputThoughtsTokens', 0)}"
            )
        text += "{Seq}/{Nesting} 2026/01/01 10:00 {Type} {Name}\n2m ".format(**span)
        for key in "Model", "Error", "Args", "Results", "Prompt", "Reply", "Tokens", "Thoughts":
            text += f"{key}: \n{fields[key]}\n\n" if key in fields else ""
    return text + "LLM Calls Summary:\nTotal Calls\n"


FORMS = {"spans": json.dumps(SPANS), "job": as_job(SPANS), "page": as_page(SPANS)}


def take_in(kflow, text, *args, **options):
    (kflow.cwd / "file").write_bytes(text.encode())
    return kflow("import", "file", *args, **options)


@pytest.mark.parametrize(
    "text",
    [*FORMS.values(), "\ufeff[upstream] Look:\r\n" + FORMS["page"].replace("\n", "\r\n")],
    ids=[*FORMS, "saved page"],
)
def test_every_form_gives_the_same_spans(kflow, text):
    name = take_in(kflow, text).stdout.removesuffix("\n")
    assert kflow.spans(name) == SPANS
    assert query(kflow, "SELECT id, status, tokens, active FROM runs") == [
        (name, "finished", 37, 120 * 10**6)
    ]
    assert [address for (address,) in query(kflow, "SELECT address FROM spans ORDER BY seq")] == [
        "/",
        "/adder",
        *(f"/adder/turn-{key}" for key in ("1-failed", "1", "1.1", "1.2", "2")),
    ]


def test_a_prompt_may_quote_a_page(kflow):
    prompt = "1/1 2026/01/01 10:00 tool no\nLLM Calls Summary:\nmore"
    spans = [SPANS[0], SPANS[1] | {"Prompt": prompt}]
    take_in(kflow, as_page(spans))
    assert kflow.spans() == spans


def test_a_span_may_come_twice_or_never_end(kflow):
    start = {key: SPANS[0][key] for key in ("Seq", "Nesting", "Type", "Name", "Started")}
    kflow("import", "-", "--id", "twice", stdin=json.dumps([start, *SPANS[1:], SPANS[0]]))
    kflow("import", "-", "--id", "open", stdin=json.dumps([start, *SPANS[1:]]))
    assert kflow.spans("twice") == [start, *SPANS[1:], SPANS[0]]
    assert statuses(kflow) == {"twice": "finished", "open": "interrupted"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("[]", "no spans"),
        ('{"name": "x"}', "not a trajectory"),
        ("<html>", "as text"),
        ('{"ID": "1", "Workflow": "w", "Args": {}}', "json=1"),
        ('{"format": "kflow-trajectory", "version": 99}', "upgrade"),
        (json.dumps(SPANS[1:]), "start is cut off"),
        (json.dumps(SPANS[:1] + SPANS[2:]), "no parent"),
        (json.dumps([SPANS[0] | {"Started": "noon"}]), "RFC 3339"),
        (json.dumps([SPANS[0], SPANS[1] | {"Seq": 0}]), "one run at a time"),
        (json.dumps([SPANS[1] | {"Seq": n, "Nesting": n} for n in range(300)]), "200 deep"),
        (as_page(SPANS[:3] + SPANS[4:]), "lacks its span 3"),
    ],
    ids=lambda value: value[:20],
)
def test_a_foreign_file_is_refused_with_the_cause(kflow, text, cause):
    assert cause in take_in(kflow, text, status=2).stderr
    assert not statuses(kflow)


@pytest.mark.parametrize("form", FORMS)
def test_a_file_is_refused_wherever_it_is_cut(kflow, form):
    text = FORMS[form]
    for end in random.Random(1).sample(range(200, len(text) - 20), 5):
        assert "cut off" in take_in(kflow, text[:end], status=2).stderr
    assert not statuses(kflow)


def test_an_import_is_replayed(kflow, repo):
    repo.commit({"log": ""})
    take_in(kflow, FORMS["page"], "--id", "old")
    replay = ["replay", "old", "--src", repo, "--json", "--flow", write_flow(kflow, FLOW)]
    assert json.loads(kflow(*replay).stdout) == SPANS[0]["Results"]
    assert kflow.spans()[1]["Prompt"] == "hello"

    repo.commit({"log": "changed\n"})
    assert "results.Content of append" in kflow(*replay, "--word", "other", status=4).stderr
    assert kflow.spans()[1]["Prompt"] == "other"
    assert "kflow replay" in kflow("resume", "old", status=2).stderr


def test_a_recorded_name_is_never_a_flows_path(kflow):
    take_in(kflow, json.dumps([SPANS[0] | {"Name": str(write_flow(kflow, FLOW))}]))
    assert "--flow" in kflow("replay", "last", status=2).stderr
