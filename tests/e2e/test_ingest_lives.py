"""How ingest links mail into each bug's life."""

import pytest
from support.cli import Kflow
from support.lives import CRASH, CRASH_TITLE, HASH, diff, ingest, mbox, name_of, outline
from support.stories import STORIES, all_mails, bug_of


@pytest.fixture(scope="module")
def memory(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lives")
    kflow = Kflow(folder, cwd=folder)
    (folder / "all.mbox").write_text(mbox(all_mails()))
    counts = ingest(kflow, "all.mbox")
    assert (counts["Bugs"], counts["Broken"]) == (len(STORIES), 0)
    return kflow


@pytest.fixture(scope="module")
def lives(memory):
    shown = memory.tools("show-bug", [{"Id": bug_of(story)} for story in STORIES])
    return dict(zip(STORIES, shown, strict=True))


@pytest.mark.parametrize("story", STORIES)
def test_versions_and_reviews(lives, story):
    assert outline(lives[story]["Versions"]) == STORIES[story][1]
    assert bool(lives[story]["Rivals"]) == (story == "a rival")


def test_a_whole_life(lives):
    bug = lives["new threads"]
    assert (bug["Title"], bug["Subsystem"], bug["CrashReport"]) == (CRASH_TITLE, "demo", CRASH)
    assert bug["Reported"] == "2024-01-01T00:00:00Z"
    assert [each["Language"] for each in bug["Reproducers"]] == ["c"]
    assert bug["Versions"][0]["Reviews"][0]["Text"] == "Which lock is that? It may sleep."
    assert bug["Versions"][1]["Changelog"] == "v2: take the other lock"
    assert (bug["Fix"]["Status"], bug["Fix"]["Diff"]) == ("applied", diff("c();"))


def test_a_backport_proves_the_merge(lives):
    bug = lives["backports and positions"]
    assert [each["Tree"] for each in bug["Backports"]] == ["5.10", "5.4", "6.1", "6.6"]
    assert (bug["Fix"]["Status"], bug["Fix"]["Hash"][12:]) == ("merged", HASH[12:])
    assert bug["Fix"]["Date"] == bug["Versions"][0]["Date"]


def test_what_else_tells_the_fix(lives):
    assert lives["no review"]["Fix"]["Hash"] == bug_of("no review")[:12]
    assert lives["sent again"]["Fix"]["Status"] == "posted"
    assert lives["a rival"]["Fix"]["Status"] == "merged"
    assert outline(lives["a rival"]["Rivals"][0]["Versions"]) == ["v1 rival:", "v2 rival2:"]


def test_parts(lives):
    [version] = lives["a series"]["Versions"]
    assert [name_of(part) for part in version["Parts"]] == ["cover", "helper", "fix"]
    assert version["Changelog"] == "Changes in v2:\n- split it"


def test_roles(memory):
    roles = {"trial": "trial", "signed-trial": "trial", "robot": "bot", "nice": "tag"}
    calls = [{"MessageId": f"<{name}@{bug_of('no review')}.example.org>"} for name in roles]
    shown = memory.tools("show-mail", calls)
    assert [mail["Bugs"][0]["Role"] for mail in shown] == list(roles.values())


def test_ways_to_name_a_bug(memory):
    bug = bug_of("a series")
    names = [bug.upper(), f"https://example.org/bug?extid={bug}", f"syzbot+{bug}@example.org", "x"]
    *found, missing = memory.tools("show-bug", [{"Id": name} for name in names])
    assert [each["Id"] for each in found] == [bug] * 3
    assert "no bug 'x'" in missing["error"]
