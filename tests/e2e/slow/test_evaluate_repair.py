"""evaluate over the planted bugs. The coder is scripted: the rates prove only the machinery."""

import json

import pytest
from support import lives
from support.kernel import CONFIG, commit_patch, edit
from support.models import Call, StandIn
from support.planted import DEMO, DRIVER, FORGET_NOTE, Planted, program
from support.reproducing import READS_FREED, REPORT, WARNS

SOURCE = [line[1:] for line in (DEMO / "bugs.patch").read_text().split("\n")]
ADVICE = dict.fromkeys(["RootCause", "Constraints", "Strategy"], "Forget it.")
ADVICE["Pitfalls"] = "This races with close."

# By the function that crashes: the report, the reproducer, and the fix.
BUGS = {
    "notepad_mark": (
        "A write out of bounds in notepad_mark",
        program("ioctl(fd, NEW); ioctl(fd, MARK, 64);"),
        ("index > NOTE_SIZE", "index >= NOTE_SIZE"),
    ),
    "notepad_seek": (
        "A warning in notepad_seek",
        WARNS,
        ("WARN_ON(index >= NOTE_SIZE)", "index >= NOTE_SIZE"),
    ),
    "notepad_peek": (REPORT, READS_FREED, FORGET_NOTE[DRIVER]),
}


def rank(talk):
    is_broken = "nothing" in talk.prompt.partition('<entry number="1">')[2].split("</entry>")[0]
    return Call("set-results", Reasons="x", Ranking=[2, 1] if is_broken else [1, 2])


def agent(talk):
    """It fixes the bug if it has any guidance, and else does not compile."""
    if "Ranking" in talk.tools["set-results"]["properties"]:
        return rank(talk)
    if "codeeditor" not in talk.tools:
        return Call("set-results", ADVICE)
    if talk.step or "undeclared" in talk.prompt:
        return Call("set-results", Subject="x", Explanation="x")

    report = talk.prompt.partition("</report>")[0]
    old, new = next(fix for function, (*_, fix) in BUGS.items() if function in report)
    if "<advice>" not in talk.prompt and "</memory>" not in talk.prompt:
        old, new = "return note[cursor];", "return nothing;"
    [line] = [each for each in SOURCE if old.strip() in each]
    return Call(
        "codeeditor",
        SourceFile=DRIVER,
        CurrentCode=line,
        NewCode=line.replace(old.strip(), new.strip()),
    )


def write_cases(planted):
    """HEAD then has a fix, which no trial may see."""
    broken = planted.repo.git("rev-parse", "HEAD").strip()
    common = {"Rev": broken, "KernelConfig": CONFIG}
    common["Reviews"] = "This races with close. It is too slow for the hot path."
    cases = [
        {"Id": name, "CrashReport": report, "ReproC": repro}
        | {"Fix": edit(planted.repo, {DRIVER: fix}), **common}
        for name, (report, repro, fix) in BUGS.items()
    ]
    commit_patch(planted.repo, cases[-1]["Fix"])
    return planted.file("cases", "\n".join(map(json.dumps, cases)))


def test_the_three_levels_of_guidance(kflow, linux):
    planted, late = Planted(kflow, linux), "f" * 20
    later = lives.patch("two", 901, title="x: later", bug=late, change=lives.diff("later();"))
    mails = [lives.report(), lives.patch("one", 1), lives.report("late", 900, late), later]
    kflow.run("ingest", "--sources", planted.file("list.mbox", lives.mbox(mails)))

    with StandIn(agent) as model:
        flags = ["--src", planted.repo, "--cases", write_cases(planted)]
        flags += ["--since", "2025-01-01", "--repro-time", 8, "--model", model.spec]
        done = planted.run("evaluate", *flags)

    def values(name):
        return {row["Guidance"]: row["Value"] for row in done["Figures"]["Measures"][name]}

    assert values("FixRate") == values("CompileRate") == {"none": 0, "memory": 100, "advisor": 100}
    assert values("Rank") == {"none": 3, "memory": 1.5, "advisor": 1.5}
    assert values("Coverage") == {"advisor": 50}
    assert done["Figures"]["Measures"]["FixRate"][1]["Low"] == pytest.approx(43.85, abs=0.01)
    assert late not in str(model.conversations)
