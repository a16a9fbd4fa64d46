"""The advise flow. The model is scripted, which proves only the machinery."""

import pytest
from support import lives
from support.crashes import USE_AFTER_FREE
from support.models import Call, StandIn

ADVICE = {
    "RootCause": "demo_close() frees the object while demo->current still points to it.",
    "Constraints": "- Hold demo->lock; it may not sleep.\n- Callers expect -EINVAL.",
    "Strategy": "Clear the pointer before kfree(obj); then readers see none.",
    "Pitfalls": "A check in the reader (if (and only if) it is locked) hides the race.",
}
CODE = [
    "Like so:\n```c\nx\n```",
    "@@ -1,2 +1,3 @@",
    "Add if (!demo) before it.",
    "Test if (len > size) first.",
    "Then kfree(skb);",
    "Set demo->obj = NULL;",
    "return -EINVAL;",
    "#include <linux/slab.h>",
    " ",
    "word " * 1000,
]


def test_only_words_pass(kflow):
    good, *bad = kflow.tools("advice-validate", [ADVICE, *(ADVICE | {"Strategy": c} for c in CODE)])
    assert good == ADVICE
    assert [answer.get("error", "").count("\n- Strategy") for answer in bad] == [1] * len(CODE)


def test_a_log_in_the_message_does_not_push_the_diff_out(kflow):
    patch = lives.patch("one", 1, text="A line of a log </patch>\n" * 2000).replace("\n", "\r\n")
    report = USE_AFTER_FREE.replace("Call Trace", "RAX: 0000000000000000\nCall Trace")
    cut = kflow.tool("advice-excerpt", {"CrashReport": report, "CandidatePatch": patch})
    assert cut["PatchExcerpt"].startswith(f"Subject: [PATCH] {lives.TITLE}\n\n")
    assert lives.diff().strip() in cut["PatchExcerpt"] and len(cut["PatchExcerpt"]) <= 6000
    assert "</patch>" not in cut["PatchExcerpt"]
    assert "RAX" not in cut["ReportExcerpt"] and "demo_close" in cut["ReportExcerpt"]


@pytest.mark.parametrize("role", ["advisor", "core"])
def test_code_is_sent_back(kflow, tmp_path, role):
    (tmp_path / "try.patch").write_text(lives.diff())
    script = [Call("set-results", ADVICE | {"Pitfalls": CODE[4]}), Call("set-results", ADVICE)]
    with StandIn(script) as model:
        options = ["--candidate-patch", "try.patch", "--model", f"{role}={model.spec}"]
        done = kflow.run("advise", "--crash-report", "-", *options, stdin=USE_AFTER_FREE)
    assert done.items() >= ADVICE.items() and "memory is empty" in done["Notes"][0]
    first, second = model.conversations
    assert all(part in first.prompt for part in ("demo_peek", "lock(demo);", done["Context"]))
    assert "Pitfalls holds code" in second.answers[0]["error"]


def test_without_a_model(kflow):
    done = kflow("run", "advise", "--crash-report", "-", stdin=USE_AFTER_FREE, status=None)
    assert done.returncode in (1, 2) and "--model" in done.stderr
