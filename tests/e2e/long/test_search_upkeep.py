"""The index under killed builders, a full disk and a long history."""

import json
import random
import subprocess
import time

import pytest
from support import KFLOW
from support.grep import check_answers
from support.repo import Repo
from support.search import hidden_blobs, index_folder

CALLS = [{"Expression": text} for text in ("^name_12[0-9]$", "abc[0-3]ff$", "absent")]


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    rng = random.Random(1)
    repo = Repo.create(tmp_path_factory.mktemp("large"))
    repo.commit({f"f{i}": f"name_{i}\n" + rng.randbytes(8000).hex("\n", 20) for i in range(800)})
    return repo


def search(kflow, repo, *args):
    return kflow.tools("grepper", CALLS, "--src", repo, *args)


def suffixes(kflow):
    return sorted(path.suffix for path in index_folder(kflow).glob("*"))


def test_a_killed_builder_leaves_nothing_behind(kflow, large):
    while ".draft" not in suffixes(kflow):
        kflow("gc", "--all")
        with kflow.start("tool", "index-tree", "--src", large) as builder:
            while builder.poll() is None and ".draft" not in suffixes(kflow):
                time.sleep(0.001)
            builder.kill()
    check_answers(large, CALLS, search(kflow, large))
    kflow("tool", "index-tree", "--src", large)
    assert suffixes(kflow) == [".content", ".index", ".listing"]


def test_many_first_searches_at_once_build_one_index(kflow, large):
    args = "tool", "grepper", "--src", large, json.dumps(CALLS[0])
    answers = []
    deadline = time.monotonic() + 300
    while ".index" not in suffixes(kflow):
        assert time.monotonic() < deadline
        runs = [kflow.start(*args, env={"KFLOW_NO_BACKGROUND": ""}) for _ in range(6)]
        answers += [json.loads(run.communicate()[0]) for run in runs]
    assert kflow.tool("index-tree", {}, "--src", large)["Added"] == 0
    assert suffixes(kflow) == [".content", ".index", ".listing"]
    check_answers(large, CALLS[:1] * len(answers), answers)


def test_a_full_disk_stops_only_the_builder(kflow, large):
    script = """
        mount -t tmpfs -o size=8m none "$KFLOW_HOME" || exit
        "$0" tool index-tree --src "$1"
        "$0" tool grepper --src "$1" "$2"
        cd "$KFLOW_HOME/cache" && find . -name '*.draft' -o -name '*.content' -o -name background
    """
    command = ["unshare", "-rm", "sh", "-c", script, KFLOW, large.path, json.dumps(CALLS[0])]
    env = kflow.env | {"KFLOW_NO_BACKGROUND": ""}
    done = subprocess.run(command, env=env, capture_output=True, text=True, check=True)
    refusal, answer, *left = done.stdout.splitlines()
    assert "No space left on device; make room" in json.loads(refusal)["error"]
    check_answers(large, CALLS[:1], [json.loads(answer)])
    assert not left


def test_a_long_history_leaves_a_small_store(kflow, repo):
    """Each commit adds a file for good and rewrites another, or in the end only rewrites."""
    for i in range(90):
        repo.commit({"hot": f"name_{i + 40}\n"} | ({f"f{i}": f"name_{i + 90}\n"} if i < 50 else {}))
        answers = search(kflow, repo)
        if i % 10 == 9:
            check_answers(repo, CALLS, answers)
    assert suffixes(kflow).count(".index") <= 32 and suffixes(kflow).count(".listing") <= 33
    with hidden_blobs(repo):
        assert search(kflow, repo) == answers
    repo.git("checkout", "-q", "HEAD~55")
    check_answers(repo, CALLS, search(kflow, repo))


def test_a_large_change_is_indexed_a_part_at_a_time(kflow, repo):
    repo.commit({f"old/{i}": f"old {i}\n" for i in range(700)})
    kflow("tool", "index-tree", "--src", repo)
    repo.write({f"new/{i}": f"name_{i}\n" for i in range(600)})
    repo.git("add", "-A")
    check_answers(repo, CALLS, search(kflow, repo, "--worktree"))
    assert kflow.tool("index-tree", {}, "--src", repo, "--worktree")["Added"] == 0


def test_random_bytes_stay_out_of_the_index_and_are_still_searched(kflow, repo):
    repo.commit({"firmware": random.Random(1).randbytes(3_000_000) + b"\nname_123\n", "a": "b\n"})
    assert kflow.tool("index-tree", {}, "--src", repo)["IndexBytes"] < 10_000
    check_answers(repo, CALLS, search(kflow, repo))
