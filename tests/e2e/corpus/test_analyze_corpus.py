"""The manual's figures are those that analyze gives on the public sample."""

import re

import pytest
from support import ROOT
from support.lives import ingest


def test_the_tables_beside_the_paper(kflow, shared):
    ingest(kflow, shared / "data/mail", shared / "data/bugs.jsonl.gz", timeout=800)
    found = kflow.run("analyze")["Figures"]["Analyzers"]
    shares = {row["Type"]: row["Share"] for row in found["bug-type"]["Types"]}
    shares |= {row["Category"]: row["Share"] for row in found["patch-evolution"]["Categories"]}
    manual = (ROOT / "docs/figures.md").read_text()
    stated = re.findall(r"^\| `([\w-]+)` \| \d+ \| ([\d.]+) \|", manual, re.M)
    assert len(stated) == 22
    for name, share in stated:
        assert shares[name] == pytest.approx(float(share), abs=1.5), name
    assert shares["other"] < 1
    assert found["fix-locality"]["OutsideStack"] == pytest.approx(19.4, abs=2)
