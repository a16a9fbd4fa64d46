"""The index behind grepper: how it grows, shrinks, and survives."""

import fcntl
import json
import os
import random
import time

import pytest
from support.grep import check_answers
from support.plugins import install_plugin, tiny_plugin
from support.repo import Repo
from support.search import another_builder, hidden_blobs, index_folder

CALLS = [{"Expression": text} for text in ("needle_1[0-9]$", "hay 7 ", "^q", "absent")]
IN_BACKGROUND = {"KFLOW_NO_BACKGROUND": ""}


def files(count, tag=""):
    return {
        f"d{i % 9}/e{i % 4}/f{i}.c": f"int needle_{i}\n" + f"\thay {i} {tag}\n" * 20
        for i in range(count)
    }


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """Too many files for a search to index on its way."""
    repo = Repo.create(tmp_path_factory.mktemp("large"))
    repo.commit(files(520))
    return repo


def search(kflow, repo, *args, **options):
    return kflow.tools("grepper", CALLS, "--src", repo, *args, **options)


def index(kflow, repo, *args):
    return kflow.tool("index-tree", {}, "--src", repo, *args)


def stored(kflow, suffix=""):
    return sorted(index_folder(kflow).glob("*" + suffix))


def wait_for_background(kflow):
    with open(kflow.home / "cache" / "background" / "index-tree") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)


def test_a_search_indexes_a_small_tree(kflow, repo):
    repo.commit(files(30))
    expected = search(kflow, repo)
    with hidden_blobs(repo):
        assert search(kflow, repo) == expected
    check_answers(repo, CALLS, expected)


def test_a_large_tree_is_indexed_after_the_search_has_ended(kflow, large):
    expected = search(kflow, large)
    assert not stored(kflow, ".index")
    assert search(kflow, large, env=IN_BACKGROUND) == expected
    wait_for_background(kflow)
    with hidden_blobs(large):
        assert search(kflow, large) == expected
    check_answers(large, CALLS, expected)


def test_another_commit_costs_the_files_that_differ(kflow, repo):
    repo.commit(files(30))
    assert index(kflow, repo)["Added"] == 30
    before = search(kflow, repo)
    moved = {"d1/e1/f1.c": None, "d1/e1/f1.c/inner": "needle_11\n", "d1.c": files(2)["d1/e1/f1.c"]}
    repo.commit(moved | {"d2/e2/f2.c": "quiet\n", "d7/e3/f7.c": None})
    totals = index(kflow, repo)
    assert (totals["Files"], totals["Added"]) == (30, 2)
    check_answers(repo, CALLS, search(kflow, repo))
    assert search(kflow, repo, "--rev", "HEAD~") == before


@pytest.mark.parametrize("count", [3, 40])
def test_uncommitted_files_lie_over_the_index(kflow, repo, count):
    repo.commit(files(50))
    index(kflow, repo)
    repo.write(files(count, "new") | {"d0/e2/f18.c": None, "q": "quiet\n"})
    repo.git("add", "-A")
    check_answers(repo, CALLS, search(kflow, repo, "--worktree"))
    assert len(stored(kflow, ".index")) == (1 if count == 3 else 2)
    repo.git("reset", "-q", "--hard")
    check_answers(repo, CALLS, search(kflow, repo))


def test_repositories_share_blobs_and_nothing_else(kflow, repo, tmp_path):
    other = Repo.create(tmp_path / "other")
    repo.commit(files(20))
    other.commit({f"copy/{name}": text for name, text in files(12).items()} | {"q": "quiet\n"})
    assert [index(kflow, tree)["Added"] for tree in (repo, other, repo)] == [20, 1, 0]
    for tree in repo, other:
        check_answers(tree, CALLS, search(kflow, tree))


def flip(rng, data):
    data[rng.randrange(len(data))] ^= 1 << rng.randrange(8)


def cut(rng, data):
    del data[rng.choice([0, rng.randrange(len(data)), len(data) - 8]) :]


def zero(rng, data):
    start = rng.randrange(len(data)) // 4096 * 4096
    data[start : start + 4096] = bytes(len(data[start : start + 4096]))


def grow(rng, data):
    data += rng.randbytes(5000)


def test_damage_changes_no_answer(kflow, repo):
    """It is done in place, under a worker that has the files mapped."""
    rng = random.Random(int(os.environ.get("KFLOW_TEST_SEED", "1")))
    repo.commit(files(60))
    expected = search(kflow, repo)
    with kflow.start("tool", "grepper", "--src", repo, "-") as session:
        for _ in range(int(os.environ.get("KFLOW_TEST_ROUNDS", "60"))):
            victim = rng.choice(stored(kflow))
            data = bytearray(victim.read_bytes() or b"?")
            rng.choice([flip, flip, cut, zero, grow])(rng, data)
            victim.write_bytes(data)
            if rng.random() < 0.1:
                victim.unlink()
            for call, answer in zip(CALLS, expected, strict=True):
                print(json.dumps(call), file=session.stdin, flush=True)
                assert json.loads(session.stdout.readline()) == answer
    search(kflow, repo)
    with hidden_blobs(repo):
        assert search(kflow, repo) == expected


def test_index_tree_finds_damage_that_no_search_has_met(kflow, repo):
    repo.commit(files(60))
    index(kflow, repo)
    with open(stored(kflow, ".content")[0], "r+b") as content:
        content.seek(9000)
        content.write(b"!")
    assert [index(kflow, repo)["Added"] for _ in range(2)] == [60, 0]


def test_builders_take_turns(kflow, large):
    with another_builder(kflow):
        builders = [kflow.start("tool", "index-tree", "--src", large) for _ in range(3)]
        assert all("waiting for another" in builder.stderr.readline() for builder in builders)
    added = [json.loads(builder.communicate()[0])["Added"] for builder in builders]
    assert sorted(added) == [0, 0, 520]


def test_what_has_rested_for_a_month_goes(kflow, repo):
    repo.commit(files(5, "old"))
    index(kflow, repo)
    old = stored(kflow)
    for path in old:
        os.utime(path, (0, time.time() - 31 * 86400))
    repo.commit(files(5, "new"))
    index(kflow, repo)
    assert not [path for path in old if path.exists() and path.suffix != ".listing"]


def test_gc_drops_the_index_unless_a_run_has_it(kflow, repo):
    repo.commit(files(5))
    with kflow.start("tool", "grepper", "--src", repo, "-") as session:
        print(json.dumps(CALLS[0]), file=session.stdin, flush=True)
        session.stdout.readline()
        assert json.loads(kflow("gc", "--all", "--json").stdout)["PluginBytesFreed"] == 0
    size = sum(path.stat().st_size for path in stored(kflow))
    assert json.loads(kflow("gc", "--all", "--json").stdout)["PluginBytesFreed"] == size > 0
    assert not stored(kflow)


def test_only_a_tool_that_allows_it_is_called_in_the_background(kflow, repo):
    install_plugin(kflow, "plain", tiny_plugin("plain"))
    assert "KFLOW_TOOL_BACKGROUND" in kflow("tool", "plain", "--for-plugin", status=2).stdout
