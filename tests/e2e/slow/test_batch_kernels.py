"""Several patches against one crash, with real builds and boots."""

from support.batch import results_of, write_lines
from support.kernel import BUILD_TIMEOUT, edit
from support.planted import DEMO, DRIVER, FORGET_NOTE, FREE, LOOPING_REPRO, Planted


def test_each_patch_gets_its_own_verdict(kflow, linux):
    planted = Planted(kflow, linux)
    changes = {
        "fixed": FORGET_NOTE,
        "still-crashes": {DRIVER: (FREE, FREE + "\t/* Nothing. */\n")},
        "build-failed": {DRIVER: (FREE, FREE + "\tno such thing\n")},
    }
    patches = [planted.file(name, edit(planted.repo, each)) for name, each in changes.items()]
    lines = write_lines(kflow, [{"Patch": patch} for patch in patches])
    options = planted.options(LOOPING_REPRO, (DEMO / "report.txt").read_text())
    done = kflow("batch", "test-patch", lines, *options, "--repro-time", 8, timeout=BUILD_TIMEOUT)

    results = results_of(done.stdout)
    assert [result["outputs"]["Verdict"] for result in results] == list(changes)
