"""Every verdict of test-patch, from real builds and boots."""

import re

import pytest
from support.crashes import USE_AFTER_FREE as ANOTHER_REPORT
from support.planted import (
    DEMO,
    DRIVER,
    FORGET_NOTE,
    FREE,
    LOOPING_REPRO,
    USE_AFTER_FREE,
    Planted,
    program,
)

# An attempt ends with its crash, so where one is due it costs nothing to allow for a slow machine.
AMPLE = 300


@pytest.fixture
def planted(kflow, linux):
    return Planted(kflow, linux)


def test_fixed_with_a_reproducer_that_never_ends(planted):
    report = (DEMO / "report.txt").read_text()
    done = planted.test_patch(FORGET_NOTE, LOOPING_REPRO, report=report)
    assert (done["Verdict"], done["CrashTitle"]) == ("fixed", ""), done
    hits, tries, clean = re.search(
        rf"in (\d+) of (\d+) attempts: {USE_AFTER_FREE}\n.* in 0 of (\d+) attempts", done["Details"]
    ).groups()
    assert int(hits) >= 4 and len(planted.spans("repro-run")) == int(tries) + int(clean)
    assert "ran throughout" in done["Details"] and "Caution" not in done["Details"]


def test_fixed_hung_task_that_shows_after_the_reproducer_has_exited(planted):
    repro = program("if (!fork()) { sleep(1); ioctl(fd, LIMIT, 99); ioctl(fd, LIMIT, 9); }")
    leak = "\tmutex_lock(&limit_lock);\n\tif (size > NOTE_SIZE)\n\t\treturn -E2BIG;\n"
    mended = "\tif (size > NOTE_SIZE)\n\t\treturn -E2BIG;\n\tmutex_lock(&limit_lock);\n"
    done = planted.test_patch({DRIVER: (leak, mended)}, repro)
    assert done["Verdict"] == "fixed", done
    assert "INFO: task hung in notepad_limit" in done["Details"]


def test_still_crashes_with_a_32_bit_reproducer(planted):
    repro = program("if (sizeof(long) == 4) { ioctl(fd, NEW); ioctl(fd, MARK, 64); }")
    done = planted.test_patch(FORGET_NOTE, repro, "--repro-arch", "386", seconds=AMPLE)
    assert done["Verdict"] == "still-crashes", done
    assert done["CrashTitle"] == "KASAN: slab-out-of-bounds Write in notepad_mark"
    line = re.search(rf"notepad_mark\+\S+ {DRIVER}:(\d+)", done["Details"])[1]
    source = planted.repo.git("show", f"HEAD:{DRIVER}").split("\n")
    assert source[int(line) - 2] == "\tnote[index] = '*';"  # the patch adds a line above it


@pytest.mark.parametrize(
    "harm, verdict, title",
    [
        ("warn", "other-crash", "WARNING in do_harm"),
        ("reset", "other-crash", "lost connection to test machine"),
        ("panic", "boot-failed", "kernel panic: no pad"),
    ],
    ids=["warn", "reset", "panic"],
)
def test_a_patch_that_does_harm(planted, harm, verdict, title):
    done = planted.test_harm(harm, AMPLE)
    assert (done["Verdict"], done["CrashTitle"]) == (verdict, title), done


@pytest.mark.parametrize(
    "changes, reason",
    [
        ({DRIVER: (FREE, "\tkfree(notes);\n")}, f"{DRIVER}:33:15: error: 'notes' undeclared"),
        ({"fs/xfs/xfs_log.c": ("#include", "\n#include")}, "this config does not compile it"),
    ],
)
def test_build_failed_before_any_boot(planted, changes, reason):
    done = planted.test_patch(changes, LOOPING_REPRO)
    assert done["Verdict"] == "build-failed" and reason in done["Details"], done
    assert not planted.spans("repro-run")


@pytest.mark.parametrize(
    "repro, report, title, reason",
    [
        (program('puts("no luck"); return 3;'), None, "", "exited with status 3"),
        (program("ioctl(fd, SEEK, 99);"), ANOTHER_REPORT, "WARNING in notepad_seek", "demo_read"),
        (program("oops"), None, "", "The reproducer does not compile"),
    ],
    ids=["harmless", "unrelated", "broken"],
)
def test_not_reproduced(planted, repro, report, title, reason):
    done = planted.test_patch(FORGET_NOTE, repro, "--repro-attempts", 2, report=report)
    assert (done["Verdict"], done["CrashTitle"]) == ("not-reproduced", title), done
    assert reason in done["Details"]


def test_a_config_without_the_detector_is_refused_before_any_build(planted):
    report = ANOTHER_REPORT.replace("KASAN: use-after-free", "KMSAN: uninit-value")
    options = [*planted.options(LOOPING_REPRO, report), *planted.patch(FORGET_NOTE)]
    done = planted.kflow("run", "test-patch", *options, status=None, timeout=1200)
    assert done.returncode == 2 and "CONFIG_KMSAN" in done.stderr and "clang" in done.stderr
    assert not planted.spans("kernel-build")
