"""--bug, against a stand-in for the dashboard. kernel/test_from_syzbot.py has the boots."""

import lzma
from pathlib import Path

import pytest
from support import lives
from support.crashes import USE_AFTER_FREE
from support.dashboard import TREE, Dashboard
from support.kernel_services import NOT_FOUND

CONFIG = 'CONFIG_CC_VERSION_TEXT="gcc (Debian 12.2.0-14) 12.2.0"\nCONFIG_KASAN=y\n'
OLD, NEW = "a" * 40, "b" * 40


@pytest.fixture
def syzbot():
    with Dashboard() as service:
        yield service


def look_up(kflow, syzbot, bug, **arguments):
    return kflow.tool("syzbot-bug", {"Bug": bug, "Syzbot": syzbot.url, **arguments})


@pytest.mark.parametrize("form", ["url", "id", "mail"])
def test_the_newest_c_reproducer_comes_with_its_own_commit(kflow, syzbot, form):
    first = syzbot.add_crash(1, OLD, USE_AFTER_FREE, "CONFIG_OLD=y\n", c="old")
    syzbot.add_crash(9, OLD, USE_AFTER_FREE, "CONFIG_OLD=y\n", syz="newest, and not C")
    syzbot.add_crash(5, NEW, USE_AFTER_FREE, CONFIG, c="new", kernel=b"kernel")
    mail = "\ufeff\n" + syzbot.mail(first, USE_AFTER_FREE).replace("\n", "\r\n")
    (kflow.cwd / "saved.eml").write_text(mail)
    bug = {"url": syzbot.bug_url + "#top", "id": lives.BUG.upper(), "mail": "saved.eml"}[form]

    found = look_up(kflow, syzbot, bug)
    assert (found["ReproC"], found["KernelConfig"], found["BugCommit"]) == ("new", CONFIG, NEW)
    assert found["BugFetch"] == f"{TREE} {NEW}"
    assert found["BugAssets"] == {"Kernel": f"{syzbot.url}/assets/5/kernel.xz"}
    for line in lives.tag(), syzbot.bug_url + "\n", "gcc (Debian 12.2.0-14)", USE_AFTER_FREE:
        assert line in found["CrashReport"]


def test_what_the_user_gives_stands_and_rules_out_syzbots_kernel(kflow, syzbot):
    syzbot.add_crash(1, OLD, USE_AFTER_FREE, CONFIG, c="theirs", kernel=b"kernel")
    found = look_up(kflow, syzbot, lives.BUG, KernelConfig="CONFIG_MINE=y", ReproC="mine")
    assert (found["KernelConfig"], found["ReproC"]) == ("CONFIG_MINE=y", "mine")
    assert found["BugAssets"] == {}


def test_a_mail_serves_when_its_bug_is_not_listed(kflow, syzbot):
    mail = syzbot.mail(syzbot.add_crash(1, OLD, USE_AFTER_FREE, CONFIG, c="old"), USE_AFTER_FREE)
    (kflow.cwd / "saved.eml").write_text(mail)
    syzbot.faults = [NOT_FOUND]
    found = look_up(kflow, syzbot, "saved.eml")
    assert (found["ReproC"], found["BugCommit"]) == ("old", OLD[:12])
    assert found["BugFetch"].endswith("/torvalds/linux.git master")


def test_a_mail_cannot_lead_to_another_server(kflow, syzbot):
    with Dashboard() as other:
        mail = other.mail(other.add_crash(1, OLD, "x", "x", c="x"), USE_AFTER_FREE)
        (kflow.cwd / "saved.eml").write_text(mail)
        assert "--syzbot" in look_up(kflow, syzbot, "saved.eml")["error"]
        assert not other.log


def test_what_is_missing_is_named_with_its_remedy(kflow, syzbot, repo):
    repo.commit({"a": "a"})
    (kflow.cwd / "plain.txt").write_text(USE_AFTER_FREE)
    (kflow.cwd / "fix.patch").write_text("--- a/a\n+++ b/a\n@@ -1 +1 @@\n-a\n+b\n")

    def error(*flags):
        flags = ["--src", repo, "--patch", "fix.patch", "--syzbot", syzbot.url, *flags]
        return kflow("run", "test-patch", *flags, status=2).stderr

    assert "give --kernel-config FILE, or a syzbot bug with --bug" in error()
    assert "not syzbot's report" in error("--bug", "plain.txt")
    assert "a bug's URL, its id" in error("--bug", "1234")
    syzbot.add_crash(1, OLD, USE_AFTER_FREE, CONFIG, syz="open()")
    assert "only a syz program" in error("--bug", lives.BUG)
    syzbot.add_crash(2, NEW, USE_AFTER_FREE, CONFIG, c="int main;")
    assert f"git -C '{repo}' fetch {TREE} {NEW}\n" in error("--bug", lives.BUG)


def test_images_are_fetched_once_and_only_for_the_same_tree(kflow, syzbot, repo):
    crashed = repo.commit({"a": "a"})
    repo.commit({"a": "b"})
    syzbot.files["/assets/kernel.xz"] = lzma.compress(b"kernel")
    assets = {"Kernel": f"{syzbot.url}/assets/kernel.xz", "Disk": f"{syzbot.url}/assets/gone.xz"}
    calls = [
        {"BugAssets": assets, "BugCommit": crashed, "Side": side}
        for side in ("base", "base", "start")
    ]
    same, again, other = kflow.tools("syzbot-images", calls, "--src", repo, "--sandbox", "jail")
    assert lzma.decompress(Path(same["Prebuilt"]).read_bytes()) == b"kernel" and again == same
    assert same["Image"] == "" and "disk image could not be had" in same["BugNotes"]
    assert other["Prebuilt"] == "" and "on another commit" in other["BugNotes"]
    assert [path for status, path in syzbot.log if status == 200] == ["/assets/kernel.xz"]
