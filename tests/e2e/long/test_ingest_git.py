"""Repositories as sources of ingest: public-inbox mirrors, and a kernel's log."""

import time
from datetime import UTC, datetime

from support.lives import BUG, TITLE, date, ingest, mbox, outline, patch, reply, report, tag
from support.repo import Repo

TODAY = (datetime.fromtimestamp(time.time(), UTC) - date(0)).days


def shown(kflow, name=BUG):
    return kflow.tool("show-bug", {"Id": name})


def test_a_mirror_with_epochs(kflow, tmp_path):
    old, new = (Repo.create(tmp_path / name) for name in ("old", "new"))
    spam = reply("spam", 3, "one", "Buy now.")
    for text in (report(), patch("one", 1), "noise", spam):
        old.commit({"m": text})
    new.commit({"d": spam})
    new.commit({"d": None, "m": reply("why", 2, "one", "Why?\n>From here.")})
    for epoch, repo in enumerate((old, new)):
        repo.git("clone", "-q", "--mirror", ".", tmp_path / f"demo/git/{epoch}.git")
    old.git("init", "-q", "--bare", tmp_path / "demo/all.git")

    assert ingest(kflow, "demo")["Broken"] == 1
    assert outline(shown(kflow)["Versions"]) == ["v1 one: why"]
    assert ">From here." in kflow.tool("show-mail", {"MessageId": "why@example.org"})["Body"]

    new.commit({"m": patch("two", 4, "PATCH v2")})
    Repo(tmp_path / "demo/git/1.git").git("fetch", "-q")
    counts = ingest(kflow, "demo")
    assert (counts["NewMails"], counts["Broken"], counts["Versions"]) == (1, 0, 2)


def test_a_shallow_mirror_that_is_deepened(kflow, repo, tmp_path):
    for number in range(5):
        repo.commit({"m": patch(f"n{number}", number, f"PATCH v{number + 1}")})
    repo.git("clone", "-q", "--depth=2", f"file://{repo}", tmp_path / "shallow")
    assert ingest(kflow, "shallow")["Mails"] == 2
    Repo(tmp_path / "shallow").git("fetch", "-q", "--deepen=2")
    assert ingest(kflow, "shallow")["NewMails"] == 2


def test_a_log_with_stable_branches(kflow, repo):
    files = {
        "Makefile": "VERSION = 5\nPATCHLEVEL = 10\n",
        "fs/demo/read.c": "{\n}\n",
        "a/old": "x\n",
    }
    repo.commit(files)
    repo.git("branch", "linux-5.10.y")
    repo.git("checkout", "-q", "-b", "topic")
    change = {"fs/demo/read.c": "{\nlock();\n}\n", "fs/new/x.c": "y\n"}
    fix = repo.commit(change | {"a/old": None}, f"{TITLE}\n\nIt may be freed.\n\n{tag()}")
    repo.git("checkout", "-q", "master")
    untagged = repo.commit({"Makefile": "VERSION = 6\nPATCHLEVEL = 8\n"}, "demo: no tag")
    repo.git("merge", "-q", "--no-edit", "topic")
    repo.git("checkout", "-q", "linux-5.10.y")
    backport = repo.commit(change, f"demo: lock in 5.10\n\ncommit {fix} upstream.\n")
    repo.git("checkout", "-q", "master")

    assert ingest(kflow, repo)["NewCommits"] == 4
    bug = shown(kflow)
    assert (bug["Fix"]["Status"], bug["Fix"]["Hash"], bug["Fix"]["Title"]) == ("merged", fix, TITLE)
    assert [(each["Tree"], each["Hash"]) for each in bug["Backports"]] == [("5.10", backport)]
    repo.git("checkout", "-q", f"{fix}^")
    repo.git("apply", "--index", stdin=bug["Fix"]["Diff"])
    assert repo.git("write-tree") == repo.git("rev-parse", f"{fix}^{{tree}}")

    other = "b" * 20
    (kflow.cwd / "m").write_text(mbox([patch("one", TODAY, title="demo: no tag", bug=other)]))
    assert ingest(kflow, "m", repo)["NewCommits"] == 0
    assert shown(kflow, other)["Fix"]["Hash"] == untagged


def test_a_linked_worktree_is_explained(kflow, repo, tmp_path):
    repo.commit({"a": "b"})
    repo.git("worktree", "add", "-q", tmp_path / "linked")
    assert "linked worktree" in kflow("run", "ingest", "--sources", "linked", status=2).stderr
