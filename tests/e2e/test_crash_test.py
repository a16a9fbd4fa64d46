"""The rules of test-patch that need no kernel."""

import random
from fractions import Fraction
from math import comb

import pytest
from support.crashes import USE_AFTER_FREE, oops

SETUP = {"ReproTime": 600, "ReproAttempts": 6}
CLEAN = {"Outcome": "ran", "Runs": 1, "ExitCode": -1}
UAF = {"Title": "KASAN: use-after-free Read in demo_read", "Report": USE_AFTER_FREE}
FAULT = {
    "Title": "general protection fault in demo_read",
    "Report": oops("general protection fault: 0000 [#1] SMP", "demo_read", "demo_ioctl"),
}
WARNING = {
    "Title": "WARNING in demo_seek",
    "Report": oops("WARNING: CPU: 0 PID: 71 at core.c:9 demo_seek+0x1/0x2", "demo_seek", "vfs_x"),
}
SILENCE = {"Title": "no output from test machine", "Report": ""}


def crashed(crash):
    return {"Outcome": "crashed", "Crash": crash}


def baseline(hits=4, attempts=4):
    return {"Attempts": attempts, "Hits": hits, "Crashes": [UAF]}


def trial(kflow, attempt, **arguments):
    """Runs waves as the flow does. ATTEMPT gives the result of one by its number."""
    state = {}
    while True:
        done = kflow.tool("repro-tally", {"Setup": SETUP, **arguments, **state})
        if not done["Wave"]:
            return done
        state = {"Tally": done["Tally"], "Attempts": [attempt(n) for n in done["Wave"]]}


def test_a_flaky_crash_takes_more_attempts(kflow):
    before = trial(kflow, lambda n: CLEAN if n % 4 else crashed(UAF))
    assert before["Verdict"] == "" and "in 3 of 12 attempts" in before["Details"]
    after = trial(kflow, lambda n: CLEAN, Baseline=before["Tally"])
    assert after["Verdict"] == "fixed"
    assert "in 3 of 12 attempts" in after["Details"] and "in 0 of 13 attempts" in after["Details"]


def test_fixed_takes_the_fewest_attempts_that_bring_the_risk_down_to_one_in_twenty(kflow):
    def risk(hits, tries, clean):
        return Fraction(comb(tries + 1, hits + 1), comb(tries + clean + 1, hits + 1))

    dice = random.Random(1)
    cases = [(dice.randint(1, 4), dice.randint(4, 12), dice.randint(1, 20)) for _ in range(200)]
    cases = [case for case in cases if risk(*case) != Fraction(1, 20)]
    calls = [
        {"Setup": SETUP, "Baseline": baseline(hits, tries), "Attempts": [CLEAN] * clean}
        for hits, tries, clean in cases
    ]
    for case, done in zip(cases, kflow.tools("repro-tally", calls), strict=True):
        assert (done.get("Verdict") == "fixed") == (risk(*case) < Fraction(1, 20)), case


def test_what_is_never_fixed(kflow):
    cases = [
        (crashed(UAF), "still-crashes"),
        (crashed(FAULT), "other-crash"),
        (crashed(SILENCE), "other-crash"),
        (CLEAN | {"BootCrash": WARNING}, "other-crash"),
        ({"Outcome": "not-run", "Reason": "Exec format error"}, "boot-failed"),
        ({"Outcome": "boot-failed", "BootCrash": WARNING}, "boot-failed"),
        ({"Outcome": "boot-failed", "BootCrash": UAF}, "still-crashes"),
    ]
    calls = [{"Setup": SETUP, "Baseline": baseline(), "Attempts": [CLEAN, one]} for one, _ in cases]
    *answers, unfounded = kflow.tools("repro-tally", [*calls, calls[0] | {"Baseline": baseline(0)}])
    assert [done["Verdict"] for done in answers] == [verdict for _, verdict in cases]
    assert "no hit" in unfounded["error"]


def test_one_stalled_boot_is_made_up_for_and_two_are_not(kflow):
    stalled = {"Outcome": "boot-failed", "BootCrash": {"Title": "", "Report": "Booting"}}
    attempts = iter([stalled, CLEAN, CLEAN])
    once = trial(kflow, lambda n: next(attempts), Baseline=baseline())
    assert once["Verdict"] == "fixed" and "0 of 2 attempts.\nOne boot failed" in once["Details"]
    assert trial(kflow, lambda n: stalled, Baseline=baseline())["Verdict"] == "boot-failed"


def test_an_old_warning_at_boot_is_no_fault_and_a_failing_reproducer_is_mentioned(kflow):
    attempt = CLEAN | {"BootCrash": WARNING, "ExitCode": 1, "Output": "open: No such file\n"}
    done = trial(kflow, lambda n: attempt, Baseline=baseline() | {"BootCrash": WARNING})
    assert done["Verdict"] == "fixed" and done["Tally"]["Attempts"] == 2
    assert "Caution" in done["Details"] and "open: No such file" in done["Details"]


def test_only_the_reports_crash_counts_as_reproduced(kflow):
    not_inlined = UAF | {"Report": USE_AFTER_FREE.replace("demo_read.isra.0", "demo_peek")}
    cases = [
        (USE_AFTER_FREE, FAULT, ""),
        (USE_AFTER_FREE.replace("\n", "\r\n"), not_inlined, ""),
        (UAF["Title"], UAF, ""),
        ("\n", SILENCE, ""),
        (USE_AFTER_FREE, WARNING, "not-reproduced"),
        (USE_AFTER_FREE, SILENCE, "not-reproduced"),
        ("It crashes in demo_readahead.", UAF, "not-reproduced"),
    ]
    calls = [
        {"Setup": SETUP, "CrashReport": report, "Attempts": [crashed(crash)] * 6}
        for report, crash, _ in cases
    ]
    assert [done["Verdict"] for done in kflow.tools("repro-tally", calls)] == [c[2] for c in cases]


def test_defaults_come_from_the_report_unless_the_user_or_the_config_says(kflow):
    report = "compiler: gcc (Debian 12.2.0-14) 12.2.0\nuserspace arch: i386\n" + USE_AFTER_FREE
    arm = {"CrashReport": "userspace arch: arm64\n" + USE_AFTER_FREE}
    plain, told, by_report, by_config, bad = kflow.tools(
        "repro-plan",
        [
            {"CrashReport": report, "KernelConfig": "CONFIG_KASAN=y"},
            {"CrashReport": report, "ReproArch": "x86_64", "Compiler": "clang"},
            arm,
            arm | {"KernelConfig": "CONFIG_X86_64=y\r\n"},
            {"ReproTime": 0},
        ],
    )
    assert (plain["TargetArch"], plain["ReproArch"], plain["Compiler"]) == ("amd64", "386", "gcc")
    assert {"KASAN", "IA32_EMULATION"} <= set(plain["Require"]) and not plain["EnableConfigs"]
    assert (told["ReproArch"], told["Compiler"]) == ("amd64", "clang")
    assert "KASAN" in told["EnableConfigs"] and "IA32_EMULATION" not in told["Require"]
    assert (by_report["TargetArch"], by_config["TargetArch"]) == ("arm64", "amd64")
    assert "ReproTime must be" in bad["error"]


def test_a_missing_option_comes_with_advice(kflow):
    configured = {"TargetArch": "amd64", "CompilerVersion": "gcc 12", "Missing": []}
    lacking = {"Missing": ["KASAN", "KMSAN", "KCSAN"], "Dropped": [{"Name": "KCSAN"}]}
    calls = [configured, configured | lacking, configured | {"TargetArch": "s390x"}]
    good, bad, foreign = kflow.tools("repro-check-config", calls)
    _, absent, needs_clang, dropped = bad["error"].split("\n")
    assert good == {} and "amd64 and arm64" in foreign["error"]
    assert "Add CONFIG_KASAN=y" in absent and "--compiler clang" in needs_clang
    assert "olddefconfig` dropped it" in dropped


@pytest.mark.parametrize(
    "after, caveat",
    [
        ({"a.c": "WARN_ON(y);\n"}, ""),
        ({"a.c": "\n"}, "removes a WARN"),
        ({"Makefile": "\n"}, "takes code out"),
        ({"Makefile": "obj-y += a.o\nKASAN_SANITIZE_a.o := n\n"}, "exempts code"),
    ],
)
def test_a_patch_that_may_only_hide_the_crash(kflow, repo, after, caveat):
    repo.commit({"a.c": "WARN_ON(x);\n", "Makefile": "obj-y += a.o\n"})
    repo.commit(after)
    built = {"Built": True, "Summary": "", "NotCompiled": [], "Sanitizers": ["KASAN"]}
    calls = [built | {"UnpatchedSanitizers": names} for names in (["KASAN"], ["KASAN", "UBSAN"])]
    same, blinded = kflow.tools("repro-check-patch", calls, "--src", repo)
    assert same["Verdict"] == "" and caveat in same["Caveats"]
    assert bool(same["Caveats"]) == bool(caveat)
    assert blinded["Verdict"] == "build-failed" and "CONFIG_UBSAN" in blinded["Details"]


def test_long_inputs_are_cut_for_the_prompt(kflow):
    image = ('    "' + "\\x00" * 16 + '"\n') * 50000
    arguments = {
        "CrashReport": "booting\n" * 9000 + USE_AFTER_FREE,
        "ReproC": f"int main(void) {{\n  mount(\n{image}  );\n}}\n",
    }
    done = kflow.tool("repro-excerpt", arguments)
    assert "demo_close" in done["ReportExcerpt"] and "booting" not in done["ReportExcerpt"]
    assert done["ReproExcerpt"] == "int main(void) {\n  mount(\n/* data */\n  );\n}\n"


def test_repair_without_a_model_stops_at_once(kflow):
    done = kflow("run", "repair", "--crash-report", "-", stdin=USE_AFTER_FREE, status=2)
    assert "needs a model" in done.stderr
