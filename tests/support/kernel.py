"""One small KASAN kernel that all tests share, so that it is built only once.

def test_something(kflow, linux):
    share_builds(kflow)
    built = build_kernel(kflow, "--src", linux, "--patch", patch)
"""

import difflib
import subprocess
from pathlib import Path

from support import DEV_CACHE
from support.repo import Repo

CONFIG_FILE = Path(__file__).with_name("kasan.config")
CONFIG = CONFIG_FILE.read_text()
BUILD_TIMEOUT = 2400


def share_builds(kflow):
    """Makes this kflow keep its sandbox layers in the cache that outlasts the test."""
    shared = DEV_CACHE / "sandbox"
    shared.mkdir(exist_ok=True)
    (kflow.home / "cache").mkdir(exist_ok=True)
    (kflow.home / "cache" / "sandbox").symlink_to(shared)
    return kflow


def build_kernel(kflow, *options, timeout=BUILD_TIMEOUT, **arguments):
    """The results of kernel-build, by default with the shared config."""
    arguments = {"KernelConfig": CONFIG, **arguments}
    return kflow.tool("kernel-build", arguments, *options, timeout=timeout)


def edit(linux, changes):
    """A diff. CHANGES maps a path to a new file's text, to (old, new), or to None to delete."""
    diff = []
    for path, change in changes.items():
        is_new = isinstance(change, str)
        before = "" if is_new else linux.git("show", f"HEAD:{path}")
        if isinstance(change, tuple):
            assert change[0] in before, f"{path} lacks {change[0]!r}"
            change = before.replace(*change, 1)
        diff += difflib.unified_diff(
            before.splitlines(keepends=True),
            (change or "").splitlines(keepends=True),
            "/dev/null" if is_new else f"a/{path}",
            "/dev/null" if change is None else f"b/{path}",
        )
    return "".join(diff)


def clone(linux, path):
    """A repository to commit in, with the Linux tree's commit and no files checked out."""
    subprocess.run(
        ["git", "clone", "-q", "--shared", "--no-checkout", linux.path, path], check=True
    )
    repo = Repo(path)
    repo.git("read-tree", "HEAD")
    return repo


def commit_patch(repo, diff, message="Change the kernel"):
    """Commits a diff in such a repository, and returns the commit."""
    repo.git("apply", "--cached", stdin=diff)
    tree = repo.git("write-tree").strip()
    commit = repo.git("commit-tree", "-p", "HEAD", "-m", message, tree).strip()
    repo.git("update-ref", "HEAD", commit)
    return commit
