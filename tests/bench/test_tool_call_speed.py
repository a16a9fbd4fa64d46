"""What a worker and the host add to a call, beside a bare pipe to `cat`."""

import json
import subprocess
import time

CALLS = 1000


def milliseconds_per_line(process, line):
    def ask():
        print(line, file=process.stdin, flush=True)
        return process.stdout.readline()

    with process:
        size = len(ask())
        start = time.perf_counter()
        for _ in range(CALLS):
            assert len(ask()) == size
        return (time.perf_counter() - start) * 1000 / CALLS, size


def test_a_call_with_an_8_kb_result(kflow, repo):
    repo.commit({"file.c": ("x" * 74 + "\n") * 100})
    tool = kflow.start("tool", "read-file", "--src", repo, "-")
    cat = subprocess.Popen("cat", stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    ours, size = milliseconds_per_line(tool, json.dumps({"File": "file.c"}))
    bare, _ = milliseconds_per_line(cat, "x" * size)

    print(f"\nread-file, {size} bytes: {ours:.3f} ms a call; cat: {bare:.3f} ms")
    assert size > 8192 and ours < 0.7
