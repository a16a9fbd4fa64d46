"""report-triage on a small tree. The model is scripted, which proves only the machinery."""

import pytest
from support import lives
from support.crashes import RULE, frames
from support.models import Call, StandIn
from support.reviews import CODE, FILE

PROSE = f"""\
demo_read() in {FILE}:5 reads the size with no lock, under CONFIG_DEMO:

    size = demo->size;
    memcpy(demo->buffer, data, size);

So demo_overflow() overflows, if CONFIG_INVENTED is on.

Suggested fix:

    demo_clamp(demo, size);
"""
RACE = (
    f"{RULE}BUG: KCSAN: data-race in demo_close / demo_read\n\n"
    "write to 0xffff888001234560 of 4 bytes by task 70 on cpu 0:\n"
    + frames(f"demo_close {FILE}:16", "__x64_sys_close")
    + "\nread to 0xffff888001234560 of 4 bytes by task 71 on cpu 1:\n"
    + frames(f"demo_read {FILE}:8", "__x64_sys_read")
    + f"\nvalue changed: 0x00000001 -> 0x00000000\n{RULE}"
)


@pytest.fixture
def triage(kflow, repo):
    repo.commit({FILE: CODE, "net/Kconfig": "config DEMO\n\tbool\n"})

    def run(report, *flags):
        (kflow.cwd / "report").write_text(report)
        return kflow.run("report-triage", "--src", repo, "--report", "report", *flags)

    return run


def test_claims_are_looked_up_with_no_model(triage):
    done = triage(PROSE)
    assert (done["Verdict"], done["DecidedBy"]) == ("undecided", "rules")
    assert {claim["Claim"]: claim["Holds"] for claim in done["Claims"]} == {
        FILE: "yes",
        f"{FILE}:5": "yes",
        "demo_read": "yes",
        "demo_overflow": "no",
        "size = demo->size;": "yes",
        "memcpy(demo->buffer, data, size);": "no",
        "CONFIG_DEMO": "yes",
        "CONFIG_INVENTED": "no",
    }
    saved = "\ufeff\n" + lives.mail("bug", 0, lives.AUTHOR, "A bug", PROSE).replace("\n", "\r\n")
    assert triage(saved)["Claims"] == done["Claims"]


def test_a_report_of_other_code_costs_no_model_call(triage):
    with StandIn([]) as model:
        done = triage("made_up() in fs/none/none.c overflows.", "--model", model.spec)
    assert (done["Verdict"], done["DecidedBy"]) == ("not-in-tree", "rules")
    assert triage("It panics after fdopen() and pthread_cancel().")["Verdict"] == "undecided"


def test_an_empty_report_is_refused(kflow, triage, repo):
    (kflow.cwd / "empty").write_text("\r\n")
    done = kflow("run", "report-triage", "--src", repo, "--report", "empty", status=2)
    assert "the report is empty" in done.stderr


def test_a_verdict_must_quote_the_tree_and_agree_with_itself(triage):
    def verdict(quote="demo->reads++;", **changes):
        place = {"File": FILE, "Line": 1, "Quote": quote, "Shows": "It is only a count."}
        evidence = [{"About": about} | place for about in ("verdict", "race")]
        answer = {"Verdict": "real", "Boundary": "not-crossed", "From": "user", "Race": "benign"}
        return Call("set-results", answer | {"Reasoning": "x", "Evidence": evidence} | changes)

    script = [verdict("demo->writes++;"), verdict(Boundary="crossed"), verdict()]
    with StandIn(script) as model:
        done = triage(RACE, "--model", model.spec)
    first, invented, contradictory = model.conversations
    assert f"{FILE}:8 reads: demo->reads++;" in first.prompt and "a system call" in first.prompt
    assert "has no line with" in invented.answers[0]["error"]
    assert "benign race crosses no boundary" in contradictory.answers[0]["error"]
    assert (done["Race"], done["DecidedBy"], done["Evidence"][0]["Line"]) == ("benign", "model", 8)
