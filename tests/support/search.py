"""The search index, as tests see it."""

import os
import shutil

from support import DEV_CACHE
from support.cli import Kflow


def index_folder(kflow):
    return kflow.home / "cache" / "shared" / "search-1"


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
