"""repair on a real kernel. The coder is scripted: this proves the machinery, not a fix rate."""

import runpy

import pytest
from support import lives
from support.kernel import BUILD_TIMEOUT, build_kernel
from support.models import Call, StandIn, Status
from support.planted import DEMO, DRIVER, LOOPING_REPRO, Planted

REPORTER = "syzbot+0123456789abcdef0123@syzkaller.appspotmail.com"
REPORT = f"Reported-by: {REPORTER}\n\n" + (DEMO / "report.txt").read_text()
FINISH = Call("set-results", Subject="x", Explanation="x")


def add_after_free(code):
    free = "\tkfree(note);"
    return Call("codeeditor", SourceFile=DRIVER, CurrentCode=free, NewCode=f"{free}\n\t{code}")


def repair(planted, script, *options, repro=None):
    with StandIn(script) as model:
        return planted.run(
            "repair",
            *planted.options(repro, REPORT),
            "--model",
            model.spec,
            "--no-reproduce",
            *options,
        )


def prompts(planted):
    return [span["Prompt"] for span in planted.spans("coder") if span["Type"] == "agent"]


@pytest.fixture
def planted(kflow, linux):
    return Planted(kflow, linux)


def test_fixed_on_the_third_edit(planted):
    script = runpy.run_path(DEMO / "coder.py")["SCRIPT"]
    done = repair(planted, script, "--repro-time", 8, repro=LOOPING_REPRO)
    assert (done["Verdict"], done["Compiled"]) == ("fixed", True), done

    first, second, third = prompts(planted)
    assert f"Crashed: notepad_peek in {DRIVER}, at line 41" in first.partition("<source>")[2]
    assert f"{DRIVER}:34:9: error: 'position' undeclared" in second
    feedback = third.partition("<test>")[2]
    assert "still-crashes" in feedback and "BUG: KASAN: use-after-free in notepad_peek" in feedback
    assert f"{DRIVER}:42" in feedback

    changed = [line for line in done["PatchDiff"].split("\n")[4:] if line.startswith(("+", "-"))]
    assert changed == ["+\tnote = NULL;"]
    assert "total: 0 errors, 0 warnings" in done["Checkpatch"]
    assert "Subject: [PATCH] misc: notepad: forget a note when it is dropped\n" in done["PatchMail"]
    fixes = planted.repo.git("log", "-1", "--abbrev=12", '--format=Fixes: %h ("%s")')
    assert f"{fixes}Reported-by: {REPORTER}\n---\n" in done["PatchMail"]
    planted.repo.git("apply", "--cached", stdin=done["PatchMail"])


def test_the_coder_can_ask_about_the_build_and_the_history(planted):
    questions = [
        Call("codesearch-struct-layout", Name="list_head", FieldOffset=8),
        Call("kernel-config-grep", Query="^CONFIG_KASAN="),
        Call("git-blame", File=DRIVER, Start=41, End=41),
    ]
    build_kernel(planted.kflow, "--src", planted.repo)
    repair(planted, [*questions, add_after_free("note = NULL;"), FINISH])
    tools = ["codesearch-struct-layout", "kernel-config-grep", "git-blame"]
    layout, config, blame = (planted.spans(tool)[0]["Results"] for tool in tools)
    assert layout["Fields"] == [{"Name": "prev", "OffsetBits": 64, "SizeBits": 64}]
    assert config["Output"] == "CONFIG_KASAN=y\n"
    assert blame["Output"].startswith(planted.repo.git("rev-parse", "HEAD")[:12])


def test_untested_after_no_edit_and_an_edit_outside_the_config(planted):
    stray = {"SourceFile": "fs/xfs/stray.c"}
    script = [
        FINISH,
        *[Call("codeeditor", **stray, CurrentCode="", NewCode="int stray;"), FINISH],
        *[Call("codeeditor", **stray, Delete=True), add_after_free("note = NULL;"), FINISH],
    ]
    done = repair(planted, script)
    assert (done["Verdict"], done["Compiled"]) == ("untested", True), done
    _, second, third = prompts(planted)
    assert "No edit was made" in second and "stray.c: this config does not compile it" in third
    assert "Compile-tested only." in done["PatchMail"] and not planted.spans("repro-run")


def test_a_coder_that_fails_keeps_its_patch(planted):
    done = repair(planted, [add_after_free("position = 0;"), Status(400)])
    assert (done["Verdict"], done["Compiled"]) == ("build-failed", False), done
    assert "+\tposition = 0;" in done["PatchDiff"] and "NOT READY" in done["PatchMail"]
    assert "The coder failed" in done["Details"] and "undeclared" in done["Details"]


def test_a_coder_that_fails_before_any_edit_can_be_resumed(planted):
    with StandIn([Status(400, "No such model.")] * 2) as model:
        options = [*planted.options(report=REPORT), "--no-reproduce", "--model", model.spec]
        done = planted.kflow("run", "repair", *options, status=1, timeout=BUILD_TIMEOUT)
    assert "No such model." in done.stderr
    with StandIn([add_after_free("note = NULL;"), FINISH]) as model:
        done = planted.kflow("resume", "last", "--model", model.spec, timeout=BUILD_TIMEOUT)
    assert "Verdict: untested" in done.stdout and "Compiled: true" in done.stdout


def test_a_coder_with_no_more_ideas_keeps_its_verdict(planted):
    script = [add_after_free("cursor = 0;"), FINISH, FINISH]
    done = repair(planted, script, "--compile-rounds", 1, repro=LOOPING_REPRO)
    assert (done["Verdict"], done["Compiled"]) == ("still-crashes", True), done
    assert "+\tcursor = 0;" in done["PatchDiff"]


@pytest.mark.parametrize("guidance", ["none", "memory", "advisor"])
def test_guidance(planted, guidance):
    advice = {name: f"On {name}." for name in ("RootCause", "Constraints", "Strategy", "Pitfalls")}
    if guidance != "advisor":
        mails = lives.mbox([lives.report(), lives.patch("one", 1)])
        planted.kflow.run("ingest", "--sources", planted.file("list.mbox", mails))
    script = [Call("set-results", advice)] * (guidance == "advisor")
    script += [add_after_free("note = NULL;"), FINISH]
    done = repair(planted, script, "--guidance", guidance)
    assert (done["Verdict"], done["Compiled"]) == ("untested", True), done

    [prompt] = prompts(planted)
    assert ("</memory>" in prompt) == (guidance == "memory")
    for text in prompt, done["Advice"]:
        assert ("Strategy: On Strategy." in text) == (guidance == "advisor")
    assert ["memory is empty" in note for note in done["Notes"]] == [True] * (guidance == "advisor")
