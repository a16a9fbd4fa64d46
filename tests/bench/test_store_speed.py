"""Looking through 10,000 runs and a million spans. Run on an idle machine."""

import json
import os
import random
import sqlite3
import statistics
import time
from contextlib import closing
from pathlib import Path

import pytest
from support.cli import Kflow

RUNS, SPANS_EACH = 10_000, 100
SPANS = """
    WITH RECURSIVE counter (seq) AS (SELECT 0 UNION ALL SELECT seq + 1 FROM counter LIMIT :each)
    INSERT INTO spans (run, seq, parent, nesting, address, type, name, started, finished, settled,
                       args, results)
    SELECT number, seq, iif(seq, 0, NULL), seq > 0, iif(seq, '/turn-' || seq, '/'),
           iif(seq, 'tool', 'flow'), 'read-file', started + seq, started + seq + 1, 1,
           json_object('File', 'net/file_' || number || '_' || seq || '.c'),
           (SELECT text FROM samples WHERE rowid = 1 + (number * :each + seq) % 5003)
    FROM runs CROSS JOIN counter
"""


def samples():
    """Results of five lines of code, whose words are as unevenly common as real ones."""
    chance = random.Random(1)
    words = ["struct", "sk_buff", "return", "err"] + [f"name{n}" for n in range(20_000)]
    drawn = iter(chance.choices(words, [1 / n for n in range(1, len(words) + 1)], k=5003 * 20))
    for _ in range(5003):
        lines = ("\t{} {}({}, {});\n".format(*(next(drawn) for _ in range(4))) for _ in range(5))
        yield [json.dumps({"Contents": "static int f(void)\n" + "".join(lines)})]


def runs():
    start = int(time.time() * 1e6) - RUNS * 60_000_000
    for n in range(1, RUNS + 1):
        outputs = json.dumps({"WorthFuzzing": n % 2 == 0, "Count": n, "Reasoning": "why " * 100})
        yield f"run-{n:05}", f"flow-{n % 5}", start + n * 60_000_000, outputs


@pytest.fixture(scope="module")
def stocked(tmp_path_factory):
    """KFLOW_BENCH_STORE names a folder in which to keep the store between runs."""
    home = Path(os.environ.get("KFLOW_BENCH_STORE") or tmp_path_factory.mktemp("store"))
    kflow = Kflow(home, cwd="/")
    if not json.loads(kflow("runs", "--json", "--limit", 1).stdout):
        with closing(sqlite3.connect(home / "data" / "trajectories.db")) as store, store:
            store.execute("CREATE TEMP TABLE samples (text)")
            store.executemany("INSERT INTO samples VALUES (?)", samples())
            store.executemany(
                "INSERT INTO runs (id, flow, status, started, outputs) "
                "VALUES (?, ?, 'finished', ?, ?)",
                runs(),
            )
            store.execute(SPANS, {"each": SPANS_EACH})
    kflow("runs", "first search", timeout=3600)
    return kflow


@pytest.mark.parametrize(
    ("args", "expected", "limit"),
    [
        ("runs", "run-10000", 0.1),
        ("runs --flow flow-1 --until 3d", "flow-1", 0.1),
        ("runs --output Count=7", "run-00007", 0.1),
        ("show run-05000", "net/file_5000_99.c", 0.1),
        ("show run-05000 50", "static int f(void)", 0.1),
        ("diff run-00001 run-05000", "They part", 0.1),
        ("runs net/file_17_42.c", "run-00017", 0.3),
        ("runs name190*", "results.Contents", 0.3),
        ("runs static", "run-10000", 0.3),
        ("runs struct_sk_buff return", "results.Contents", 0.3),
        ("runs static --output Count=7", "run-00007", 0.3),
        ("runs static --flow flow-1 --until 3d", "flow-1", 0.3),
    ],
)
def test_speed(stocked, args, expected, limit):
    times, before = [], os.times()
    for _ in range(5):
        start = time.perf_counter()
        assert expected in stocked(*args.split()).stdout
        times.append(time.perf_counter() - start)
    took, cpu = statistics.median(times), (sum(os.times()[2:4]) - sum(before[2:4])) / len(times)
    print(f"kflow {args}: {took * 1000:.0f} ms, {cpu * 1000:.0f} ms of CPU")
    assert took < limit
