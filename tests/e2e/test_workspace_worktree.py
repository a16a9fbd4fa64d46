"""--worktree, compared with what `git add -A` would stage."""

import os
import time

import pytest
from support.workspace import change, first_line, refusal, snapshot


def assert_as_git_adds(kflow, repo):
    before = snapshot(repo.path)
    found = change(kflow, "--src", repo, "--worktree")
    assert snapshot(repo.path) == before
    repo.git("add", "-A")
    assert found == repo.git("diff", "--cached", "HEAD") != ""


@pytest.mark.parametrize("index", ["--index-version=2", "--index-version=4", "--split-index"])
def test_every_kind_of_uncommitted_change(kflow, repo, index):
    names = "staged unstaged both undone deleted uncached touched mode to-link to-folder to-file/x"
    repo.commit({name: f"{name}\n" for name in names.split()} | {".gitignore": "*.o\n"})
    repo.write(dict.fromkeys(["staged", "both", "undone", "added", "added-and-gone"], "index\n"))
    repo.git("add", "-A")
    repo.git("rm", "-q", "--cached", "uncached")
    repo.write({"intent": "to add\n"})
    repo.git("add", "-N", "intent")
    repo.git("update-index", index)
    repo.write(dict.fromkeys(["deleted", "added-and-gone", "to-link", "to-folder", "to-file/x"]))
    (repo.path / "to-file").rmdir()
    repo.write(
        {"unstaged": "disk\n", "both": "disk\n", "undone": "undone\n", "touched": "touched\n"}
        | {"new dir/new é": "new\n", "ignored.o": "o\n", "to-folder/y": "y\n", "to-file": "z\n"}
        | {"script": "#!/bin/sh\n", "crlf": "kept\r\n"}
    )
    for name in ["mode", "script"]:
        (repo.path / name).chmod(0o755)
    (repo.path / "to-link").symlink_to("../outside")
    os.mkfifo(repo.path / "pipe")
    assert_as_git_adds(kflow, repo)


@pytest.mark.parametrize("index", ["--sparse-index", "--no-sparse-index"])
def test_sparse_checkout(kflow, repo, index):
    repo.commit({"in/a": "a\n", "out/b": "b\n"})
    repo.git("sparse-checkout", "set", "--cone", index, "in")
    repo.write({"in/a": "staged\n"})
    repo.git("add", "in")
    repo.write({"in/new": "new\n"})
    assert first_line(kflow, "out/b", "--src", repo, "--worktree") == "b"
    assert_as_git_adds(kflow, repo)


def test_conflict_in_progress(kflow, repo):
    repo.commit({"f": "base\n"})
    other = repo.commit({"f": "theirs\n"})
    repo.git("reset", "-q", "--hard", "HEAD~")
    repo.commit({"f": "ours\n"})
    repo.git("merge", other, check=False)
    assert_as_git_adds(kflow, repo)


def test_line_ends_and_modes_follow_the_config(kflow, repo):
    repo.commit({"text": "a\nb\n", "dos": "a\r\nb\r\n"})
    repo.git("config", "core.autocrlf", "true")
    repo.git("config", "core.fileMode", "false")
    repo.write({"text": "a\r\nc\r\n", "dos": "a\r\nc\r\n", "new": "n\r\n"})
    (repo.path / "text").chmod(0o755)
    assert_as_git_adds(kflow, repo)


def test_nothing_from_the_config_is_run(kflow, repo, tmp_path):
    repo.commit({".gitattributes": "* filter=a=b\n", "f": "old\n", "g": "old\n"})
    hook = repo.path / ".git/hooks/post-index-change"
    hook.parent.mkdir(exist_ok=True)
    hook.write_text(f"#!/bin/sh\ntouch {tmp_path}/ran\ncat\n")
    hook.chmod(0o755)
    for key in ["core.fsmonitor", "filter.a=b.clean"]:
        repo.git("config", key, hook)
    repo.git("config", "filter.a=b.required", "true")
    repo.write({"f": "new\n", "h": "crlf\r\n"})
    os.utime(repo.path / "g", (time.time() + 9, time.time() + 9))

    assert "+new\n" in change(kflow, "--src", repo, "--worktree")
    assert not (tmp_path / "ran").exists()
    repo.git("status")
    assert (tmp_path / "ran").exists()


def test_what_is_not_source_stays_out(kflow, repo):
    repo.commit({"f": "f\n"})
    repo.git("init", "-q", "nested")
    repo.write({"nested/x": "x\n", "f.swp": "s\n", "disk.img": ""})
    os.truncate(repo.path / "disk.img", 1 << 30)
    (kflow.home / ".config/git").mkdir(parents=True)
    (kflow.home / ".config/git/ignore").write_text("*.swp\n")
    assert change(kflow, "--src", repo, "--worktree") == ""


def test_bare_repository_has_none(kflow, repo):
    repo.git("init", "-q", "--bare", "bare")
    assert "no working tree" in refusal(kflow, "--src", repo.path / "bare", "--worktree")
