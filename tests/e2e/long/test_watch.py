"""watch over a small mirror, and its site in a real browser. The model is scripted."""

import json
from pathlib import Path

import pytest
from support import lives
from support.browser import chromium, watched_page
from support.models import StandIn, Status
from support.reviews import add_to_inbox, point, says

MARKUP = "<img src=x onerror=alert(1)></script>"
BUGS = [f"{number:020x}" for number in range(1, 5)]


def fix(number, day=1, tags="PATCH", **options):
    options = {"title": f"demo{number}: check it", "bug": BUGS[number]} | options
    return lives.patch(
        f"{number}-{day}", day, tags, change=lives.diff(path=f"fs/{number}.c"), **options
    )


@pytest.fixture
def mirror(tmp_path):
    mails = [
        lives.report(bug=BUGS[0]),
        fix(0, 2, title=f"demo: escape {MARKUP}", text=MARKUP),
        fix(1),
        fix(2),
        fix(2, 3, "PATCH v2"),
        fix(2, 9),  # a maintainer's copy, which is no v1
        fix(3, tags="PATCH 5.10"),
    ]
    add_to_inbox(tmp_path / "list/git/0.git", mails)
    return tmp_path / "list"


def test_only_what_is_new_is_reviewed(kflow, mirror):
    def counts(*flags):
        outputs = kflow.run("watch", "--mirror", mirror, "--model", model.spec, *flags)
        files = list(Path(outputs["Site"], "patches").iterdir())
        assert len(files) == outputs["Listed"]
        return [outputs[name] for name in ("Reviewed", "Listed", "Waiting", "Revised")]

    with StandIn([*says(), Status(400, "No."), *says(), *says()]) as model:
        assert counts("--limit", 1) == [1, 1, 1, 1]
        assert "demo_read" in model.conversations[0].prompt
        assert counts() == [0, 1, 1, 1]
        assert counts() == [1, 2, 0, 1]
        assert counts() == [0, 2, 0, 1] and len(model.requests) == 3
        add_to_inbox(mirror / "git/0.git", [fix(1, 4, "PATCH v2"), fix(3, 5, title="other: new")])
        assert counts() == [1, 2, 0, 2]


def test_the_training_list_must_be_whole(kflow, mirror, tmp_path):
    adapter = tmp_path / "adapter"
    adapter.mkdir()
    flags = ["--mirror", mirror, "--adapter", adapter]
    assert "training.json" in kflow("run", "watch", *flags, status=2).stderr
    (adapter / "training.json").write_text(json.dumps({"Format": 1, "IdCount": 2}))
    assert "training-ids.txt" in kflow("run", "watch", *flags, status=2).stderr
    (adapter / "training-ids.txt").write_text(f"{BUGS[1]}\n{BUGS[1]}\n\n")
    assert "trained on 2" in kflow("run", "watch", *flags, status=2).stderr
    (adapter / "training-ids.txt").write_text(f"\ufeff{BUGS[1]}\r\n\r\nabc\r\n")
    outputs = kflow.run("watch", *flags)
    assert (outputs["Listed"], outputs["Memorised"]) == (1, 1)


def test_the_site_loads_a_detail_when_it_is_opened(kflow, mirror):
    with StandIn(lambda _: says(point(MARKUP))[0]) as model:
        site = Path(kflow.run("watch", "--mirror", mirror, "--model", model.spec)["Site"])
    with chromium() as browser, watched_page(browser) as page:
        loaded = []
        page.on("request", lambda request: "/patches/" in request.url and loaded.append(request))
        page.goto((site / "index.html").as_uri())
        rows = page.locator("details:visible")
        assert rows.count() == 2 and MARKUP in rows.first.inner_text() and not loaded

        rows.first.locator("summary").click()
        page.wait_for_selector("li")
        assert len(loaded) == 1 and page.locator("img").count() == 0
        assert "no Fixes: tag" in page.locator("li").first.inner_text()
        assert MARKUP in page.locator("li").last.inner_text()
        assert "checkpatch did not run" in " ".join(page.locator(".note").all_inner_texts())
        assert "lock(demo);" in page.locator(".added").last.inner_text()

        page.fill("input", "DEMO1")
        assert rows.count() == 1 and page.inner_text("output") == "1"
