"""A rules-only triage of the full Linux tree, as a whole process with nothing cached."""

import shutil
import statistics
import time

import pytest
from support import ROOT

TARGET_SECONDS = 0.15


@pytest.mark.parametrize(
    "patch", sorted(ROOT.glob("docs/demo/triage-*.patch")), ids=lambda p: p.stem
)
def test_rules_only_triage(kflow, linux, patch, capsys):
    def measure():
        shutil.rmtree(kflow.home / "cache", ignore_errors=True)
        start = time.perf_counter()
        outputs = kflow.run("patch-triage", "--src", linux, "--patch", patch)
        assert outputs["DecidedBy"] == "rules"
        return time.perf_counter() - start

    seconds = statistics.median(measure() for _ in range(11))
    with capsys.disabled():
        print(f"\n{patch.stem}: {seconds * 1000:.0f} ms")
    assert seconds <= TARGET_SECONDS
