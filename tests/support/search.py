"""The search index, as tests see it."""

import contextlib
import fcntl
import os
import shutil

from support import DEV_CACHE
from support.cli import Kflow


def index_folder(kflow):
    return kflow.home / "cache" / "shared" / "search-1"


@contextlib.contextmanager
def another_builder(kflow):
    """Holds the writers' lock, so that searches have to do with what is stored."""
    index_folder(kflow).mkdir(parents=True, exist_ok=True)
    folder = os.open(index_folder(kflow), os.O_RDONLY)
    try:
        fcntl.flock(folder, fcntl.LOCK_EX)
        yield
    finally:
        os.close(folder)


@contextlib.contextmanager
def hidden_blobs(repo):
    """Takes the files of HEAD out of git's objects, so that only the index can serve a search."""
    ids = set(repo.git("ls-tree", "-r", "--format=%(objectname)", "HEAD").split())
    paths = [repo.path / ".git" / "objects" / name[:2] / name[2:] for name in ids]
    for path in paths:
        path.rename(path.with_suffix(".hidden"))
    try:
        yield
    finally:
        for path in paths:
            path.with_suffix(".hidden").rename(path)


def _link_or_copy(source, target):
    try:
        os.link(source, target)
    except OSError:
        shutil.copy(source, target)


def lend_linux_index(kflow, linux):
    """Gives this kflow the index of the Linux tree, which is built once for all tests."""
    keeper = Kflow(DEV_CACHE / "linux-index", kflow.cwd)
    keeper("tool", "index-tree", "--src", linux, timeout=900)
    shutil.copytree(index_folder(keeper), index_folder(kflow), copy_function=_link_or_copy)
