"""recall answers in under 50 ms with 7,000 bugs stored: the public ones, over and over."""

import hashlib
import itertools
import json
import statistics
import time

from support.suspects import later_bugs, read_bugs

BUGS = 7000


def copy_of(bug, number):
    name = hashlib.sha1(b"%d" % number).hexdigest()
    return bug | {
        "bug_id": name[:20],
        "title": f"{bug['title']} ({number})",
        "fix_commit_hash": name,
        "fix_commit_message": f"{bug['fix_commit_message']} {number}",
    }


def milliseconds(function, inputs):
    times = []
    for each in inputs:
        start = time.perf_counter()
        function(each)
        times.append(1000 * (time.perf_counter() - start))
    return statistics.median(times), statistics.quantiles(times, n=20)[-1]


def test_recall_speed(kflow, shared, tmp_path):
    copies = map(copy_of, itertools.cycle(read_bugs(shared)), range(BUGS))
    (tmp_path / "bugs.jsonl").write_text("".join(json.dumps(bug) + "\n" for bug in copies))
    kflow.run("ingest", "--sources", "bugs.jsonl", timeout=900)
    reports = [bug["crash_report"] for bug in later_bugs(shared)[::4]]
    assert kflow.tool("recall", {"CrashReport": reports[0]})["Searched"] == BUGS

    with kflow.start("tool", "recall", "-") as process:

        def call(report):
            print(json.dumps({"CrashReport": report}), file=process.stdin, flush=True)
            assert process.stdout.readline().startswith('{"BugType"')

        warm = milliseconds(call, reports)
    whole = milliseconds(lambda report: kflow.tool("recall", {"CrashReport": report}), reports)
    floor = milliseconds(lambda report: kflow.tool("parse-crash", {"Log": report}), reports)
    for name, times in ("a call", warm), ("whole process", whole), ("parse-crash's", floor):
        print(f"{name}: median {times[0]:.1f} ms, 95% within {times[1]:.1f} ms")
    assert whole[0] < 50
