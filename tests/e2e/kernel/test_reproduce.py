"""reproduce on a real kernel. The agent is scripted: this proves the machinery, not a hit rate."""

import json
import subprocess
from pathlib import Path

import pytest
from support.kernel import BUILD_TIMEOUT
from support.models import Call, StandIn, Turn
from support.planted import DRIVER, USE_AFTER_FREE, Planted
from support.reproducing import (
    AMPLE,
    HARMLESS,
    READS_FREED,
    REPORT,
    WARNS,
    WRITES_FREED,
    hand_in,
    prints_report,
    reproduce,
)


@pytest.fixture
def planted(kflow, linux):
    return Planted(kflow, linux)


def test_four_matches_then_a_bundle_that_repair_fixes(planted):
    tries = [
        Call("repro-try", ReproC=WRITES_FREED, Seconds=AMPLE),
        Call("repro-try", ReproC=HARMLESS, Seconds=1),
        Call("repro-try", ReproC=prints_report("/dev/kmsg", "<0>"), Seconds=AMPLE),
        Call("repro-try", ReproC="int main(void) { return nothing; }"),
    ]
    script = [
        Turn(calls=tries),
        hand_in(READS_FREED, BootParameters=["lkdtm.cpoint_name=DIRECT"]),
        hand_in(WARNS, Notes="SEEK is a dead end."),
        hand_in(READS_FREED),
    ]
    done, heard = reproduce(planted, script, attempts=2)

    other_site, harmless, printed, broken = heard[1].answers
    assert other_site["Match"] == "same-bug" and "notepad_mark" in other_site["KernelLog"]
    assert harmless["Match"] == "none" and "all is well" in harmless["Output"]
    assert printed["Match"] == "none" and "does not count" in printed["Reason"]
    assert "'nothing' undeclared" in broken["error"]
    assert "is not allowed" in heard[2].answers[0]["error"]
    assert "WARNING in notepad_seek" in heard[3].prompt and "a dead end" in heard[3].prompt
    assert "codeeditor" not in heard[0].tools
    assert [span["Results"]["Match"] for span in planted.spans("repro-judge")] == [
        "unrelated",
        "exact",
    ]
    assert (done["Match"], done["Hits"], done["Attempts"]) == ("exact", 2, 2), done
    assert (done["ReproC"], done["CrashTitle"]) == (READS_FREED, USE_AFTER_FREE)

    bundle = Path(done["Bundle"])
    subprocess.run(["sha256sum", "--quiet", "-c", "SHA256SUMS"], cwd=bundle, check=True)
    summary = json.loads((bundle / "bundle.json").read_text())
    assert summary["Commit"] == planted.repo.git("rev-parse", "HEAD").strip()
    assert summary["HitRate"] == 1 and not (bundle / "change.patch").exists()
    assert "BUG: KASAN: use-after-free" in (bundle / "console.log").read_text()

    free = "\tkfree(note);"
    script = [
        Call("codeeditor", SourceFile=DRIVER, CurrentCode=free, NewCode=f"{free}\n\tnote = NULL;"),
        Call("set-results", Subject="x", Explanation="x"),
    ]
    options = ["--src", planted.repo, "--input", bundle / "inputs.json", "--repro-time", 8]
    with StandIn(script) as model:
        assert planted.run("repair", *options, "--model", model.spec)["Verdict"] == "fixed"


@pytest.mark.parametrize(
    "report, advice",
    [
        (REPORT.replace("KASAN: use-after-free", "KMSAN: uninit-value"), "CONFIG_KMSAN"),
        (
            REPORT.replace("notepad_peek", "xfs_iget").replace(DRIVER, "fs/xfs/xfs_icache.c"),
            "CONFIG_XFS_FS=y",
        ),
    ],
    ids=["sanitizer", "subsystem"],
)
def test_a_kernel_that_cannot_show_the_crash_is_not_built(planted, report, advice):
    with StandIn([]) as model:
        options = [*planted.options(report=report), "--model", model.spec]
        done = planted.kflow("run", "reproduce", *options, status=2, timeout=BUILD_TIMEOUT)
    assert advice in done.stderr and "nothing was built" in done.stderr
    assert not planted.spans("kernel-build")
