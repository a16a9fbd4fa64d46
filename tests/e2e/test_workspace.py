"""Which base and change the options choose, in repositories of every shape."""

import os
import shutil

import pytest
from support.repo import Repo
from support.workspace import change, first_line, refusal, snapshot


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    repo = Repo.create(tmp_path_factory.mktemp("history"))
    repo.commit({"net/a.c": "one\n", "README": "readme\n"}, "First")
    repo.git("tag", "-a", "-m", "A tag", "v1")
    repo.git("checkout", "-q", "-b", "topic")
    repo.commit({"net/b.c": "b\n"}, "Add b")
    repo.commit({"net/b.c": "bb\n"}, "Mend b")
    repo.git("checkout", "-q", "master")
    repo.commit({"net/a.c": "two\n"}, "Second")
    return repo


@pytest.fixture
def history(template, tmp_path):
    """First - Second (master), and First (v1) - Add b - Mend b (topic)."""
    return Repo(shutil.copytree(template.path, tmp_path / "history"))


def clone(origin, *options):
    path = origin.path.parent / "clone"
    origin.git("clone", "-q", *options, origin.path.as_uri(), path)
    return Repo(path)


def test_commit_tag_and_first_commit(kflow, history):
    assert change(kflow, cwd=history.path / "net") == history.git("show")
    for rev in ["topic~", "v1"]:
        shown = history.git("show", f"{rev}^{{commit}}")
        assert change(kflow, "--src", history, "--rev", rev) == shown
    assert first_line(kflow, "net/a.c", "--src", history.path / "net", "--rev", "v1") == "one"


def test_range_starts_where_the_branch_left(kflow, history):
    log = history.git("log", "--reverse", "master..topic")
    expected = log + "\n" + history.git("diff", "master...topic")
    assert change(kflow, "--src", history, "--rev", "master..topic") == expected
    assert change(kflow, "--src", history, "--rev", "...topic") == expected
    assert "older end comes first" in refusal(kflow, "--src", history, "--rev", "topic..v1")


def test_merge_is_against_its_first_parent(kflow, history):
    history.git("merge", "-q", "--no-edit", "topic")
    assert change(kflow, "--src", history) == history.git("show", "--first-parent")


@pytest.mark.parametrize("options", [["--bare"], ["--depth=2"]])
def test_clones(kflow, history, options):
    assert change(kflow, "--src", clone(history, *options)) == history.git("show")


def test_linked_worktree_over_two_alternates(kflow, history, tmp_path):
    history.git("gc", "-q")
    history.git("clone", "-q", "--shared", history, tmp_path / "middle")
    history.git("clone", "-q", "--shared", tmp_path / "middle", tmp_path / "outer")
    Repo(tmp_path / "outer").git("worktree", "add", "-q", tmp_path / "linked", "v1")
    assert first_line(kflow, "net/a.c", "--src", tmp_path / "linked") == "one"


def test_shallow_boundary_can_be_read_but_has_no_change(kflow, history):
    shallow = clone(history, "--depth=1")
    assert first_line(kflow, "net/a.c", "--src", shallow) == "two"
    assert "git fetch --deepen=1" in refusal(kflow, "--src", shallow)
    assert "--unshallow" in refusal(kflow, "--src", shallow, "--rev", "HEAD~1")
    shallow.git("fetch", "-q", "--deepen=1")
    assert change(kflow, "--src", shallow, "--rev", "HEAD~1..HEAD") == history.git("show")


def test_partial_clone_and_its_remedy(kflow, history):
    history.git("config", "uploadpack.allowFilter", "true")
    partial = clone(history, "--filter=blob:none")
    message = refusal(kflow, "--src", partial)
    assert "partial clone" in message
    for command in message.split("`")[1].split(" && "):
        partial.git(*command.split()[1:])
    assert change(kflow, "--src", partial) == history.git("show")


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a repository away")
def test_another_owner_and_its_remedy(kflow, history):
    expected = history.git("show")
    for path in [history.path, *history.path.rglob("*")]:
        os.chown(path, 12345, 12345)
    assert f"safe.directory '{history}'" in refusal(kflow, "--src", history.path / "net")
    (kflow.home / ".gitconfig").write_text(f"[safe]\n\tdirectory = {history}\n")
    assert change(kflow, "--src", history) == expected


def test_unusable_repositories(kflow, repo, tmp_path):
    assert "not in a git repository" in refusal(kflow, "--src", tmp_path)
    assert "no folder" in refusal(kflow, "--src", tmp_path / "absent")
    assert "no commits yet" in refusal(kflow, "--src", repo)
    repo.git("init", "-q", "--object-format=sha256", tmp_path / "sha256")
    assert "SHA-256" in refusal(kflow, "--src", tmp_path / "sha256")


def test_untracked_folder_is_not_taken_for_the_repository_around_it(kflow, history):
    history.write({"unpacked/Makefile": ""})
    assert "does not track it" in refusal(kflow, "--src", history.path / "unpacked")
    assert change(kflow, cwd=history.path / "unpacked") == history.git("show")


@pytest.mark.parametrize(
    ("args", "expected"),
    [
        (["--rev", "topc"], "did you mean 'topic'"),
        (["--rev", "v1..nowhere"], "no commit 'nowhere'"),
        (["--rev", "ab" * 20], "git fetch"),
        (["--rev", "HEAD:README"], "needs a commit"),
        (["--rev", "HEAD^{"], "cannot read the revision"),
        (["--rev", "v1", "--worktree"], "leave out --rev"),
        (["--patch", "x", "--worktree"], "--worktree"),
        (["--patch", "x", "--rev", "v1..topic"], "not a range"),
    ],
)
def test_bad_options(kflow, template, args, expected):
    assert expected in refusal(kflow, "--src", template, *args)


def test_series_shows_each_message_and_one_diff(kflow, history, tmp_path):
    history.git("format-patch", "-q", "-o", tmp_path / "series", "v1..topic")
    before = snapshot(history.path)
    shown = change(kflow, "--src", history, "--patch", tmp_path / "series")
    assert shown.startswith("patch 1/2\nAuthor: kflow tests <tests@example.org>\nDate:   ")
    assert "\n\n    Add b\n\npatch 2/2\n" in shown
    assert shown.endswith("\n\n    Mend b\n\n" + history.git("diff", "v1", "topic"))
    assert snapshot(history.path) == before


def test_patch_that_does_not_apply_points_to_its_base(kflow, history, tmp_path):
    base = history.git("rev-parse", "v1^{commit}").strip()
    history.commit({"net/a.c": "three\n"})
    mail = history.git("format-patch", "--stdout", "--base=v1", "v1..HEAD~")
    patch = tmp_path / "mail"
    patch.write_text(mail)
    assert f"take it with --rev {base}" in refusal(kflow, "--src", history, "--patch", patch)
    assert first_line(kflow, "net/a.c", "--src", history, "--patch", patch, "--rev", base) == "two"
    patch.write_text(mail.replace(base, "ab" * 20))
    assert "`git fetch`" in refusal(kflow, "--src", history, "--patch", patch)
