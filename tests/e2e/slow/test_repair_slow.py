"""The cases of test-patch and repair that wait long, or need another config."""

import signal
import subprocess

import pytest
from support import KFLOW, ROOT
from support.kernel import BUILD_TIMEOUT
from support.models import Call, StandIn
from support.planted import DEMO, FORGET_NOTE, LOOPING_REPRO, Planted
from support.vm import make_image


@pytest.fixture
def planted(kflow, linux):
    return Planted(kflow, linux)


def test_a_hang_that_the_kernel_does_not_report_is_not_fixed(planted):
    # The detector of hung tasks passes over idle ones.
    done = planted.test_harm("sleep", 8)
    assert done["Verdict"] == "other-crash", done
    assert done["CrashTitle"] == "reproducer stuck in the kernel"
    assert "Show Blocked State" in done["Details"]


def test_with_an_image_and_resumed_after_a_kill(planted, tmp_path):
    for folder in ("etc", "sbin"):
        (tmp_path / "root" / folder).mkdir(parents=True)
    init = "#include <unistd.h>\nint main(void) { for (;;) pause(); }"
    compiler = ["gcc", "-static", "-xc", "-o", tmp_path / "root/sbin/init", "-"]
    subprocess.run(compiler, input=init, text=True, check=True)
    image = make_image(tmp_path / "disk.raw", tmp_path / "root")
    options = [*planted.options(LOOPING_REPRO), *planted.patch(FORGET_NOTE), "--image", image]

    with planted.kflow.start("run", "test-patch", *options, "--repro-time", 8) as run:
        assert any("action repro-run" in line for line in run.stderr)
        run.send_signal(signal.SIGKILL)
    finished = [span for span in planted.spans("repro-run") if "Results" in span]
    assert "Verdict: fixed" in planted.kflow("resume", "last", timeout=BUILD_TIMEOUT).stdout
    assert finished and all(span in planted.spans("repro-run") for span in finished)


def test_repair_from_a_report_alone(planted):
    # No small config has this file.
    xfs = {"SourceFile": "fs/xfs/xfs_log.c", "CurrentCode": '#include "xfs_log.h"'}
    script = [
        Call("codeeditor", **xfs, NewCode='#include "xfs_log.h"\n#include <linux/slab.h>'),
        Call("set-results", Subject="include slab.h", Explanation="It uses kfree()."),
    ]
    with StandIn(script) as model:
        options = planted.options(report=(DEMO / "report.txt").read_text(), config=None)
        done = planted.run("repair", *options, "--model", model.spec)
    assert (done["Verdict"], done["Compiled"]) == ("untested", True), done
    assert "Subject: [PATCH] xfs: include slab.h\n" in done["PatchMail"]


def test_the_demo(planted, linux):
    command = ["bash", ROOT / "docs/demo/repair.sh", KFLOW, linux.path]
    done = subprocess.run(
        command, env=planted.kflow.env, capture_output=True, text=True, timeout=BUILD_TIMEOUT
    )
    assert done.returncode == 0, done.stderr
    assert "The coder is a script" in done.stdout and "Verdict: fixed" in done.stdout
