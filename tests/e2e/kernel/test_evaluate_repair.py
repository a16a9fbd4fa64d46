"""evaluate over the planted bugs. The coder is scripted: the rates prove only the machinery."""

import json

from support import lives
from support.kernel import CONFIG, commit_patch, edit
from support.models import Call, StandIn
from support.planted import DRIVER, FORGET_NOTE, FREE, Planted
from support.reproducing import READS_FREED, REPORT

ADVICE = dict.fromkeys(["RootCause", "Constraints", "Strategy"], "Forget it.")
ADVICE["Pitfalls"] = "This races with close."


def agent(talk):
    """It fixes the bug if it has any guidance, and else does not compile."""
    if "Ranking" in talk.tools["set-results"]["properties"]:
        is_first = "NULL" in talk.prompt.partition('<entry number="1">')[2].split("</entry>")[0]
        return Call("set-results", Reasons="x", Ranking=[1, 2] if is_first else [2, 1])
    if "codeeditor" not in talk.tools:
        return Call("set-results", ADVICE)
    if talk.step or "undeclared" in talk.prompt:
        return Call("set-results", Subject="x", Explanation="x")
    is_guided = "<advice>" in talk.prompt or "</memory>" in talk.prompt
    code = FORGET_NOTE[DRIVER][1] if is_guided else FREE + "\tnote = nothing;\n"
    return Call("codeeditor", SourceFile=DRIVER, CurrentCode=FREE, NewCode=code)


def test_the_three_levels_of_guidance(kflow, linux):
    planted = Planted(kflow, linux)
    fix = edit(planted.repo, FORGET_NOTE)
    case = {"Id": "notepad", "Rev": commit_patch(planted.repo, fix) + "^", "Fix": fix}
    case |= {"CrashReport": REPORT, "KernelConfig": CONFIG, "ReproC": READS_FREED}
    case |= {"Reviews": "This races with close. It is too slow for the hot path."}
    late = "f" * 20
    mails = [lives.report(), lives.patch("one", 1)]
    later = lives.patch("two", 901, title="x: later", bug=late, change=lives.diff("later();"))
    mails += [lives.report("late", 900, late), later]
    kflow.run("ingest", "--sources", planted.file("list.mbox", lives.mbox(mails)))

    with StandIn(agent) as model:
        flags = ["--src", planted.repo, "--cases", planted.file("cases", json.dumps(case))]
        flags += ["--since", "2025-01-01", "--repro-time", 8, "--model", model.spec]
        measures = planted.run("evaluate", *flags)["Figures"]["Measures"]

    def values(name):
        return {row["Guidance"]: row["Value"] for row in measures[name]}

    assert values("FixRate") == values("CompileRate") == {"none": 0, "memory": 100, "advisor": 100}
    assert values("Rank") == {"none": 3, "memory": 1.5, "advisor": 1.5}
    assert values("Coverage") == {"advisor": 50}
    assert late not in str(model.conversations)
