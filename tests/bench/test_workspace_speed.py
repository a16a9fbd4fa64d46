"""The workspace on the Linux tree, beside git doing the same."""

import statistics
import time

from support.repo import Repo
from support.workspace import change


def median_seconds(job, runs):
    def once():
        start = time.perf_counter()
        job()
        return time.perf_counter() - start

    return statistics.median(once() for _ in range(runs))


def test_change_of_one_file(kflow, linux, tmp_path):
    linux.git("clone", "-q", "--shared", "--no-checkout", linux, tmp_path / "clone")
    repo = Repo(tmp_path / "clone")
    name = "net/l2tp/l2tp_core.c"
    repo.write({name: (linux.path / name).read_text().replace("return 0;", "return 1;", 1)})
    repo.git("read-tree", "HEAD")
    repo.git("update-index", name)
    repo.git("commit", "-q", "-m", "Change one line")
    patch = tmp_path / "patch"
    patch.write_text(repo.git("format-patch", "--stdout", "-1"))

    commit = median_seconds(lambda: change(kflow, "--src", repo), 15)
    patched = median_seconds(lambda: change(kflow, "--src", linux, "--patch", patch), 15)
    git = median_seconds(lambda: repo.git("show"), 15)
    print(f"\ncommit {commit:.3f} s, patch {patched:.3f} s, git show {git:.3f} s")
    assert max(commit, patched) < 0.075


def test_working_tree(kflow, linux):
    ours = median_seconds(lambda: change(kflow, "--src", linux, "--worktree"), 3)
    git = median_seconds(lambda: linux.git("--no-optional-locks", "status", "-uall"), 3)
    print(f"\n--worktree {ours:.3f} s, git status {git:.3f} s")
    assert ours < 1.5 * git + 0.05
