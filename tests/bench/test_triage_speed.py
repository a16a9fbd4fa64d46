"""A rules-only triage of the full Linux tree, as a whole process with nothing cached."""

import shutil

import pytest
from support import ROOT
from support.bench import peak_megabytes, seconds


@pytest.mark.parametrize(
    "patch", sorted(ROOT.glob("docs/demo/triage-*.patch")), ids=lambda p: p.stem
)
def test_rules_only_triage(kflow, linux, patch):
    args = ["patch-triage", "--src", linux, "--patch", patch]

    def triage():
        shutil.rmtree(kflow.home / "cache", ignore_errors=True)
        assert kflow.run(*args)["DecidedBy"] == "rules"

    ours = seconds(triage, repeats=11)
    again = seconds(lambda: kflow.run(*args), repeats=11)
    peer = seconds(lambda: linux.git("apply", "--check", "--cached", patch), repeats=11)
    memory = peak_megabytes(kflow, "run", *args)
    print(f"{patch.stem}: {ours:.3f} s, {memory:.1f} MB; with the cache: {again:.3f} s")
    print(f"git apply --check: {peer:.3f} s")
    assert ours <= 0.15 and memory < 40
