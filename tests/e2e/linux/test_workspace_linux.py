"""The workspace on the real Linux tree."""

import random

from support.repo import Repo
from support.workspace import change, first_line, mutate, refusal


def test_one_commit_tree_is_readable_but_no_change(kflow, linux):
    assert "GPL" in first_line(kflow, "kernel/fork.c", "--src", linux)
    assert "has no parent" in refusal(kflow, "--src", linux)


def test_a_wide_change_equals_git(kflow, linux, tmp_path):
    linux.git("clone", "-q", "--shared", "--no-checkout", linux, tmp_path / "clone")
    repo = Repo(tmp_path / "clone")
    repo.git("read-tree", "HEAD")
    repo.git("checkout", "HEAD", "--", ".gitattributes", ".mailmap")

    dice = random.Random(1)
    tracked = [line.split("\t") for line in repo.git("ls-files", "-s").splitlines()]
    edits, moved = {}, []
    for path in dice.sample([path for info, path in tracked if info.startswith("100644")], 1500):
        text = (linux.path / path).read_text(errors="replace")
        if dice.random() < 0.1:
            moved.append(path)
            path = dice.choice([f"moved/{path}", f"{path}.moved"])
        edits[path] = mutate(text, dice, dice.randrange(1, 9))
    repo.write(edits)
    repo.git("update-index", "--force-remove", *moved)
    repo.git("update-index", "--add", *edits)
    repo.git("commit", "-q", "-m", "Change files all over")

    assert change(kflow, "--src", repo).split("\n") == repo.git("show").split("\n")
