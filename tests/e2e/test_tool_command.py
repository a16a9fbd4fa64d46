"""`kflow tool`, and the workspace as a plugin sees it."""

import json
import signal

import pytest
from support.plugins import install_plugin

CURRENT, START, BASE = range(3)


def test_exit_statuses(kflow, repo):
    repo.commit({"a": "text\n"})

    def error(*args, status):
        [line] = kflow("tool", *args, status=status).stdout.splitlines()
        return json.loads(line)["error"]

    assert kflow("tool", "set-results", '{"A": [1]}').stdout == '{"A":[1]}\n'
    assert "missing" in error("read-file", "--src", repo, '{"File": "missing"}', status=1)
    assert "did you mean 'read-file'?" in error("reed-file", status=2)
    assert "bad JSON at line 1" in error("read-file", "{File", status=2)
    assert "did you mean 'File'?" in error("read-file", '{"file": "a"}', status=2)
    assert "repository" in error("read-file", '{"File": "a"}', status=2)
    assert "both" in error("read-file", "--patch", "-", "-", status=2)
    assert "missing" in error(status=2)


def test_each_line_gets_an_answer(kflow):
    long = json.dumps({"A": "x" * 200_000})
    lines = f'\ufeff{{"A": 1}}\r\n\r\nnot json\n  \n[]\n{long}\n{{"A": "no newline"}}'
    done = kflow("tool", "set-results", "-", stdin=lines, status=2)
    answers = [json.loads(line) for line in done.stdout.splitlines()]
    assert [answer.get("A") for answer in answers] == [1, None, None, "x" * 200_000, "no newline"]
    assert kflow("tool", "set-results", "-").stdout == ""


def test_ctrl_c_ends_the_wait_for_input(kflow):
    with kflow.start("tool", "set-results", "-") as process:
        print("{}", file=process.stdin, flush=True)
        assert process.stdout.readline() == "{}\n"
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130


def test_progress_is_one_safe_line_on_standard_error(kflow):
    install_plugin(kflow, "misfit")
    done = kflow("tool", "misfit", json.dumps({"Act": "progress", "Text": "half\n\x1b[2Jway"}))
    assert done.stderr == "kflow: misfit: half \\x1b[2Jway\n"


@pytest.fixture
def script(kflow, repo):
    """Runs lists of steps as calls in one workspace, and gives each one's values or error."""
    install_plugin(kflow, "script")
    repo.commit({"a": "base\n", "sub/b": "same\n"})
    repo.commit({"a": "start\n"})

    def run(*calls, tool="script"):
        answers = kflow.tools(tool, [{"Steps": steps} for steps in calls], "--src", repo)
        return [answer.get("Values") or answer["error"] for answer in answers]

    return run


def test_a_tool_sees_its_edits_at_once_and_so_does_the_next(script, repo):
    reads = [["read", "a", side] for side in (CURRENT, START, BASE)]
    first, second = script(
        [reads[0], ["write", "a", "new\n"], *reads, ["write", "c/100%", ""], ["remove", "sub/b"]],
        [["walk", CURRENT], ["changes", START, CURRENT], ["diff", "a", START, CURRENT]],
    )
    assert first[:5] == ["start\n", True, "new\n", "start\n", "base\n"]
    files, changes, diff = second
    assert files == {"a": "new\n", "c/100%": ""}
    assert [change["Status"] for change in changes] == ["modified", "added", "deleted"]
    assert diff.endswith("-start\n+new\n") and "sub/b" not in diff
    assert repo.git("status", "--porcelain") == ""


def test_edits_of_a_call_that_fails_do_not_count(script):
    edit, read = ["write", "a", "lost\n"], ["read", "a"]
    failed, kept, crashed, still = script([edit, read, ["fail"]], [read], [edit, ["crash"]], [read])
    assert failed == "as told" and "SIGABRT" in crashed
    assert kept == still == ["start\n"]


def test_a_read_only_tool_cannot_edit(script):
    answers = script([["write", "a", ""]], [["remove", "a"]], tool="read-only-script")
    assert answers == ["read-only-script is declared read-only"] * 2


def test_reading_from_threads_and_editing_during_a_walk(script):
    files = {f"new/{number}": f"{number}\n" for number in range(30)}
    _, [views, removed, left] = script(
        [["write", *file] for file in files.items()],
        [["threads"], ["walk-and-remove"], ["walk", CURRENT]],
    )
    files |= {"a": "start\n", "sub/b": "same\n"}
    assert views == [files] * 4 and removed == files and left == {}
