"""What grepper has to print, according to git."""

import codecs
import re
import subprocess

from support.repo import GIT_ENV
from support.search import another_builder, hidden_blobs, index_folder


def _cut(line):
    if len(line) <= 200:
        return line
    decoder = codecs.getincrementaldecoder("utf-8")("surrogateescape")
    whole = decoder.decode(line[:200]).encode(errors="surrogateescape")
    return whole + b"..."


def git_grep(repo, call):
    """git's exit status, and its first 501 lines cut to grepper's width."""
    # With threads, git drops its first line of output if that is about a binary file.
    command = ["git", "grep", "--threads=1", "-E", "-n", "-p", "-C1", "-e", call["Expression"]]
    done = subprocess.run(
        [*command, "--", call.get("PathPrefix", ".")],
        cwd=repo.path,
        env=GIT_ENV | {"LC_ALL": "C.UTF-8"},
        capture_output=True,
    )
    lines = [_cut(line).decode(errors="surrogateescape") for line in done.stdout.split(b"\n", 501)]
    return done.returncode, [re.sub("[\0\udc80-\udcff]", "\ufffd", line) for line in lines[:-1]]


def agrees_with_git(kflow, repo, calls):
    """Both without an index and with nothing else."""
    with another_builder(kflow):
        plain = kflow.tools("grepper", calls, "--src", repo)
    assert not list(index_folder(kflow).iterdir())
    kflow("tool", "index-tree", "--src", repo)
    with hidden_blobs(repo):
        indexed = kflow.tools("grepper", calls, "--src", repo)
    for call, first, second in zip(calls, plain, indexed, strict=True):
        assert first == second, call
    check_answers(repo, calls, indexed)


def check_answers(repo, calls, answers):
    for call, answer in zip(calls, answers, strict=True):
        status, expected = git_grep(repo, call)
        if status:
            reason = "no matches" if status == 1 else "bad expression"
            assert reason in answer.get("error", ""), (call, answer)
            continue
        assert "Output" in answer, (call, answer)
        lines, _, notice = answer["Output"].partition("\n\n")
        assert lines.removesuffix("\n").split("\n") == expected[:500], call
        assert bool(notice) == (len(expected) > 500), call
