"""Trajectories from aflow's own tests, and two from syzbot's pages."""

import json

import pytest
from support.flows import query


def test_aflows_trajectories_come_back_the_same(kflow, shared):
    paths = sorted((shared / "data" / "aflow-trajectories").glob("*.json"))
    assert paths
    for path in paths:
        spans = json.loads(path.read_text())
        name = kflow("import", path).stdout.strip()
        assert kflow.spans(name) == spans, path.name

        # The rows are what is shown and replayed, so they must agree too.
        rows = json.loads(kflow("export", name).stdout)["spans"]
        assert [
            (row["seq"], row["name"], row.get("results"), row.get("error")) for row in rows
        ] == [
            (seq, span["Name"], span.get("Results"), span.get("Error"))
            for seq, span in sorted({span["Seq"]: span for span in spans}.items())
        ]
        kflow("show", name)


@pytest.mark.parametrize(
    ("name", "tokens"),
    [
        ("powerpc", [(2946, 44, 547), (4243, 79, 175)]),
        ("selftest", [(3008, 44, 277), (4078, 80, 106)]),
    ],
)
def test_a_page_has_its_spans_and_tokens(kflow, shared, name, tokens):
    kflow("import", shared / "background" / f"trajectory-{name}-patch.txt")
    counts = "input_tokens, output_tokens, thinking_tokens"
    assert query(kflow, f"SELECT {counts} FROM spans WHERE type = 'llm' ORDER BY seq") == tokens
    assert [address for (address,) in query(kflow, "SELECT address FROM spans ORDER BY seq")] == [
        *("/", "/read-patch-diff", "/patch-evaluator"),
        *(f"/patch-evaluator/turn-{turn}" for turn in ("1", "1.1", "2", "2.1")),
        "/If",
    ]


def test_a_page_is_replayed(kflow, shared, linux):
    kflow("import", shared / "background" / "trajectory-powerpc-patch.txt", "--id", "page")
    recorded = kflow.spans("page")[0]["Results"]
    assert "--patch" in kflow("replay", "page", "--src", linux, status=2).stderr

    kflow("export", "page", "--format", "files")
    source = ["--src", linux, "--patch", "page/change.diff"]
    outputs = kflow.run("patch-triage", *source, "--use-rules", "false", "--model", "replay:page")
    assert outputs == recorded | {"EnableConfigs": [], "DecidedBy": "model"}

    # In Debian's 6.1 the function lies a line lower than in the recorded tree.
    replay = kflow("replay", "page", *source, "--json", status=4)
    assert json.loads(replay.stdout) == outputs
    assert "results.Contents of read-file" in replay.stderr
