"""analyze, on four bugs whose figures can be worked out by eye."""

import json

import pytest
from support import lives
from support.cli import Kflow
from support.revisions import bug_of, change, remember, report, revised

TRAP = "trap: <script>alert(1)</script> \x1b[2J & 漢字"


@pytest.fixture(scope="module")
def filled(tmp_path_factory):
    home = tmp_path_factory.mktemp("analyze")
    kflow = Kflow(home, cwd=home)
    quick = {"title": "quick: free it", "bug": bug_of("quick")}
    quick["change"] = change("fs/quick/read.c", "quick_read", "kfree(p);")
    copy = f"[ Upstream commit {lives.HASH} ]\n\nIt may be freed."
    remember(
        kflow,
        [report("twin", 0)],
        revised("one", 0, also=["twin"]),
        revised("trap", 400, "Nit: there is a typo in the commit message.", title=TRAP),
        [
            report("quick", 10),
            lives.patch("quick-1", 11, **quick),
            lives.patch("stable", 41, "PATCH 6.1", sender=lives.MAINTAINER, text=copy, **quick),
        ],
    )
    return kflow


@pytest.fixture(scope="module")
def outputs(filled):
    return filled.run("analyze", "--id", "all")


def column(rows, key):
    return {next(iter(row.values())): row[key] for row in rows}


def test_bugs_and_fixes(outputs):
    found = outputs["Figures"]["Analyzers"]
    assert len(found) == 13 and outputs["Figures"]["Bugs"] == 4
    assert found["bug-type"]["Types"] == [
        {"Type": "use-after-free", "Bugs": 4, "Share": 100}
        | {"MedianLines": 5, "MedianFiles": 1, "MedianDays": 3}
    ]
    assert column(found["fix-pattern"]["Patterns"], "Share") == {"add-lock": 75, "add-cleanup": 25}
    levels = column(found["fix-locality"]["Levels"], "FromSite")
    assert list(levels.values()) == [1, 0, 2, 0, 1]
    assert [row["Bugs"] for row in found["difficulty"]["Scores"][:5]] == [1, 0, 2, 1, 0]
    verdicts = column(found["info-sufficiency"]["Verdicts"], "Bugs")
    assert verdicts == {"locate and test": 1, "test only": 3}
    clusters = column(found["insight-clusters"]["Clusters"], "Bugs")
    assert clusters["misleading-stack"] == 3 and clusters["routine"] == 1
    assert found["backport-downstream"]["Fixes"] == 3
    assert column(found["backport-downstream"]["Trees"], "MedianDays") == {"6.1": 30}


def test_a_series_for_two_bugs_counts_once(outputs):
    found = outputs["Figures"]["Analyzers"]
    evolution = found["patch-evolution"]
    assert (evolution["Transitions"], evolution["WithChangelog"]) == (2, 100)
    noted = {"race_condition": 100, "commit_message": 0, "style_convention": 0}
    assert column(evolution["Categories"], "InChangelog") == noted
    assert set(column(evolution["Categories"], "MeanShift").values()) == {3}
    assert column(found["revision-reasons"]["Requests"], "Share") == {"changelog": 50}
    assert column(found["patch-diff"]["Changes"], "Transitions")["other files"] == 2
    assert found["non-functional"]["Only"] == 50
    talk = found["discussion-lessons"]
    assert (talk["Series"], talk["Reviews"], talk["MedianHours"]) == (3, 2, 12)
    assert found["case-studies"]["Cases"][-1]["Bug"] == bug_of("quick")


def test_each_bug_has_a_record(filled, outputs):
    lines = filled("show", "all", "analyze-memory", "bugs.jsonl").stdout.splitlines()
    record = {each["Id"]: each for each in map(json.loads, lines)}[bug_of("one")]
    assert len(lines) == 4 and set(record) == {"Id", "Title", *outputs["Figures"]["Analyzers"]}
    assert record["difficulty"] == {"Score": 2, "Tier": "easy"}


def test_mail_stays_text(filled, outputs):
    assert filled("run", "analyze").stdout == outputs["Tables"]
    assert "<script>alert(1)" in outputs["Tables"] and "\x1b" not in outputs["Tables"]
    assert "&lt;script&gt;alert(1)" in outputs["Html"] and "<script" not in outputs["Html"]


def test_choosing(filled):
    figures = filled.run("analyze", "--only", "Bug-Type", "--since", "2024-01-05")["Figures"]
    assert (list(figures["Analyzers"]), figures["Bugs"]) == (["bug-type"], 2)
    calls = [{"Before": "2024-01-11"}, {"Status": "merged"}]
    answers = filled.tools("analyze-memory", calls)
    assert [answer["Figures"]["Bugs"] for answer in answers] == [2, 1]
    calls = [{"Only": ["zz"]}, {"Since": "1/2/2024"}, {"Subsystem": "zz"}]
    errors = [answer["error"] for answer in filled.tools("analyze-memory", calls)]
    assert "there are bug-type, fix-pattern" in errors[0] and "such as 2024-01-31" in errors[1]
    assert "none of the memory's 4 bugs" in errors[2]


def test_an_empty_memory_and_rules_of_ones_own(kflow):
    assert "kflow run ingest --sources" in kflow("run", "analyze", status=2).stderr
    remember(kflow, revised("one", 0))
    rules = kflow.home / "data/shared/taxonomy/bug-types.rules"
    rules.parent.mkdir()
    rules.write_text("format: 1\n[reads]\ntitle: _read$\n")
    types = kflow.run("analyze")["Figures"]["Analyzers"]["bug-type"]["Types"]
    assert column(types, "Bugs") == {"reads": 1}
    rules.write_text("format: 1\n[reads]\ntitle: (\n")
    assert f"{rules}: line 3: missing closing" in kflow("run", "analyze", status=2).stderr
