"""review's categories and watch's site, on public mail."""

import gzip
import random
import re
from pathlib import Path

from support import lives
from support.browser import chromium, watched_page
from support.reviews import add_to_inbox

CUT_OFF = "2024-01-01"


def micro_f1(cases, which):
    hits = sum(len(set(case[which]) & case["Raised"]) for case in cases)
    return 2 * hits / sum(len(case[which]) + len(case["Raised"]) for case in cases)


def gain(cases):
    return micro_f1(cases, "Categories") - micro_f1(cases, "Commonest")


def interval(cases, measure):
    chance = random.Random(1)
    values = sorted(measure(chance.choices(cases, k=len(cases))) for _ in range(1000))
    return f"{measure(cases):.3f} (95%: {values[24]:.3f} to {values[974]:.3f})"


def score(kflow):
    labels = kflow.tool("review-labels", {"Since": CUT_OFF})
    calls = [{"MessageId": each["MessageId"], "Before": CUT_OFF} for each in labels["Labelled"]]
    answers = kflow.tools("review-categories", calls, timeout=1200)
    cases = [
        answer | {"Raised": set(label["Categories"])}
        for answer, label in zip(answers, labels["Labelled"], strict=True)
    ]
    print(f"\n{len(cases)} series, {cases[0]['Examples']} examples, rules {labels['Rules']}")
    print("predicted", interval(cases, lambda some: micro_f1(some, "Categories")))
    print("commonest", interval(cases, lambda some: micro_f1(some, "Commonest")))
    print("gain", interval(cases, gain))
    return cases


def test_five_categories_beat_the_five_commonest(kflow, shared):
    """The labels come from keywords."""
    lives.ingest(kflow, shared / "data/mail", timeout=1200)
    cases = score(kflow)
    assert len(cases) > 150 and all(len(case["Categories"]) == 5 for case in cases)
    assert gain(cases) >= 0.02


def test_watch_builds_its_site_once(kflow, shared, tmp_path):
    with gzip.open(shared / "data/mail/2025.mbox.gz") as file:
        mails = re.split(rb"(?m)^From \S+ .*\n", file.read())[1:][-500:]
    mirror = add_to_inbox(
        tmp_path / "0.git", [re.sub(rb"(?m)^>(>*From )", rb"\1", m) for m in mails]
    )
    first = kflow.run("watch", "--mirror", mirror, timeout=1200)
    assert first["Reviewed"] == first["Listed"] > 10 and first["Revised"] and not first["Failures"]
    assert kflow.run("watch", "--mirror", mirror) == first | {"Reviewed": 0}

    with chromium() as browser, watched_page(browser) as page:
        page.goto(Path(first["Site"], "index.html").as_uri())
        assert page.locator("details").count() == first["Listed"]
        page.locator("summary").first.click()
        assert page.locator(".hunk").first.inner_text().startswith("@@")
