"""--bug with real builds and boots. The dashboard is a stand-in, and so is the model."""

import lzma
from pathlib import Path

from support import lives
from support.dashboard import Dashboard
from support.kernel import CONFIG, build_kernel, commit_patch, edit
from support.models import Call, StandIn
from support.planted import DRIVER, FORGET_NOTE, FREE, Planted
from support.reproducing import READS_FREED, REPORT, hand_in


def test_repair_writes_the_reproducer_that_syzbot_lacks(kflow, linux):
    planted = Planted(kflow, linux)
    crashed = planted.repo.git("rev-parse", "HEAD").strip()
    kernel = Path(build_kernel(kflow, "--src", planted.repo)["KernelFile"]).read_bytes()
    commit_patch(planted.repo, edit(planted.repo, FORGET_NOTE), "HEAD is past the bug")

    script = [
        hand_in(READS_FREED),
        Call("codeeditor", SourceFile=DRIVER, CurrentCode=FREE, NewCode=FORGET_NOTE[DRIVER][1]),
        Call("set-results", Subject="x", Explanation="x"),
    ]
    with Dashboard() as syzbot, StandIn(script) as model:
        images = {"kernel": lzma.compress(kernel, preset=0), "disk": None}
        syzbot.add_crash(1, crashed, REPORT, CONFIG, syz="ioctl$NOTEPAD()", **images)
        flags = ["--src", planted.repo, "--bug", syzbot.bug_url, "--model", model.spec]
        done = planted.run("repair", *flags, "--repro-time", 8, "--repro-attempts", 2)

    assert done["Verdict"] == "fixed", done
    assert (Path(done["Bundle"]) / "repro.c").read_text() == READS_FREED
    assert "ioctl$NOTEPAD()" in model.conversations[0].prompt
    assert lives.tag() in done["PatchMail"] and f"Closes: {syzbot.bug_url}" in done["PatchMail"]
    for note in "only a syz program", "unpatched kernel was used", "disk image could not be had":
        assert note in done["Details"]
    assert {span["Args"].get("Side", "current") for span in planted.spans("kernel-build")} == {
        "current"
    }
