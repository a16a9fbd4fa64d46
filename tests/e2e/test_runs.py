"""Filtering, searching and deleting runs, and the store's documented tables."""

import json
import random
import re
import sqlite3
import time
from contextlib import closing

import pytest
from support import ROOT
from support.flows import query, wait_until, write_flow
from support.models import Call, QuotaSpent, StandIn

ECHO = """
    inputs: {Text: text, Wait: {type: int, default: 0}}
    outputs: [Echo]
    steps:
      - {action: echo, with: {Text: attach}, as: {Echo: First}}
      - {action: echo, with: {Text: "{{Text}}", Milliseconds: "{{Wait}}"}}
"""
VERDICT = """
    inputs: {WorthFuzzing: bool, Count: int, Symbols: [string], Verdict: string}
    outputs: [WorthFuzzing, Count, Symbols, Verdict]
    steps: []
"""
SOURCE = 'first\nl2tp_tunnel_register(sk);\n\tnet/l2tp/l2tp_core.c: "use-after-free" in Größe'


def ids(kflow, *args):
    return [run["id"] for run in json.loads(kflow("runs", "--json", *args).stdout)]


def echo(kflow, name, text, *args):
    """The arguments of a run."""
    (kflow.cwd / name).write_text(text)
    return ["run", write_flow(kflow, ECHO), "--id", name, "--text", name, *args]


def indexed_words(kflow):
    query(kflow, "CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5vocab(span_index, row)")
    return {word for (word,) in query(kflow, "SELECT term FROM words")}


def backdate(kflow, name, seconds):
    sql = "UPDATE runs SET started = ?1, finished = iif(finished, ?1, NULL) WHERE id = ?2"
    with closing(sqlite3.connect(kflow.home / "data" / "trajectories.db")) as store, store:
        store.execute(sql, (int(seconds * 1e6), name))


def test_filters(kflow):
    flow = write_flow(kflow, VERDICT, "judge")
    for name, worth, verdict in (("a", True, "fixed"), ("b", False, "a=b")):
        given = {"WorthFuzzing": worth, "Count": 1, "Symbols": [name, "x"], "Verdict": verdict}
        kflow("run", flow, "--id", name, "--input", "-", stdin=json.dumps(given))
    kflow(*echo(kflow, "c", "failure"), status=1)
    backdate(kflow, "a", 1_700_000_000)  # 2023-11-14 22:13:20 UTC
    kflow.env["TZ"] = "UTC"

    for args, expected in {
        "--flow judge": "ba",
        "--flow judg": "",
        "--status Failed": "c",
        "--output Verdict=a=b": "b",
        "--output WorthFuzzing=True": "a",
        "--output WorthFuzzing=1": "",
        "--output Count=1 --output Symbols=b": "b",
        "--since 2d": "cb",
        "--since yesterday --flow judge": "b",
        "--until 1h": "a",
        "--since 2023-11-14 --until 2023-11-14": "a",
        "--until 2023-11-14T22:13": "",
        "--until 2023-11-14T20:00:00-03:00": "a",
        "--limit 1 --status finished": "b",
        "--limit 1 fixed": "a",
        "--status failed fixed": "",
    }.items():
        assert "".join(ids(kflow, *args.split())) == expected, args


@pytest.mark.parametrize(
    ("args", "words"),
    [
        (["runs", "--status", "done"], "a run is running, finished"),
        (["runs", "--since", "2026-02-30"], "neither a date nor an age"),
        (["runs", "--output", "Verdict"], "NAME=VALUE"),
        (["runs", "x" * 5000], "at most 4096 bytes"),
        (["rm", "--older-than", "30"], "neither a date nor an age"),
        (["rm", "--older-than", ""], "neither a date nor an age"),
        (["rm"], "either name the runs"),
        (["rm", "nothing"], "there is no run"),
        (["diff", "last"], "an argument is missing"),
    ],
)
def test_bad_usage(kflow, args, words):
    assert words in kflow(*args, status=2).stderr


def test_search(kflow):
    kflow(*echo(kflow, "a", SOURCE))
    kflow(*echo(kflow, "b", "free after use; NOT a tunnel"))
    for text, expected in {
        "l2tp_tunnel_register": "a",
        "TUNNEL_register(": "a",
        "l2tp_tunnel_reg": "",
        "l2tp_tunnel_reg*": "a",
        "net/l2tp/l2tp_core.c": "a",
        "use after free": "ba",
        '"use after free"': "a",
        "GRÖßE": "a",
        'NOT "tunnel': "b",
        "-> ^ *": "",
    }.items():
        assert "".join(ids(kflow, "--search", text)) == expected, text

    [run] = json.loads(kflow("runs", "--json", "tunnel_register").stdout)
    assert run["match_count"] == 2 and run["matches"][1] == {
        "seq": 2,
        "address": "/echo#2",
        "type": "action",
        "name": "echo",
        "field": "results.Echo",
        "snippet": "l2tp_tunnel_register(sk);",
        "match": "tunnel_register",
    }
    assert "2 echo results.Echo: l2tp_tunnel_register(sk);\n" in kflow("runs", "sk").stdout


def test_any_piece_of_a_text_finds_it(kflow):
    chance = random.Random(5)
    pieces = [
        "AND",
        "NEAR(",
        '"',
        "*",
        "a:b",
        "^x",
        "'",
        "{c}",
        "-",
        "é",
        "日本",
        "0x1f",
        "\\",
        "%",
    ]
    words = ["".join(chance.choices(pieces, k=3)) + "_w" for _ in range(20)]
    kflow(*echo(kflow, "a", " ".join(words)))
    for at in range(len(words)):
        assert ids(kflow, "--search", " ".join(words[at : at + 3])) == ["a"]


def test_live_killed_and_forked_runs_are_found(kflow):
    with kflow.start(*echo(kflow, "live", "needle", "--wait", 600_000)) as process:
        try:
            wait_until(lambda: ids(kflow, "600000 needle echo", "--status", "running") == ["live"])
            assert "is running" in kflow("rm", "live", status=2).stderr
            assert "keeping run live" in kflow("rm", "--older-than", "0s").stderr
        finally:
            process.kill()
    assert ids(kflow, "--status", "interrupted", "needle") == ["live"]
    assert ids(kflow, "--status", "running") == []

    kflow(*echo(kflow, "whole", "thread"))
    kflow("fork", "whole", 2, "--id", "fork")
    kflow("rm", "live", "whole")
    assert ids(kflow, "attach") == ["fork"] and "needle" not in indexed_words(kflow)
    assert kflow("show", "fork", 1, "log.txt").stdout == "a\0log"


def test_a_resumed_run_is_found_by_what_it_now_has(kflow):
    flow = write_flow(kflow, "steps: [{agent: a, prompt: p}]")
    with StandIn([QuotaSpent(), "Recovered."]) as model:
        kflow("run", flow, "--id", "r", "--model", model.spec, status=3)
        assert ids(kflow, "quota") == ["r"]
        kflow("resume", "r")
    assert ids(kflow, "quota") == [] and ids(kflow, "recovered") == ["r"]


def test_deleting_gives_the_space_back(kflow):
    store = kflow.home / "data" / "trajectories.db"
    kflow(*echo(kflow, "kept", "small"))
    size = store.stat().st_size
    kflow(*echo(kflow, "old", " ".join(f"secret{n}" for n in range(20_000))))
    backdate(kflow, "old", time.time() - 40 * 86400)

    assert "Would delete old" in kflow("rm", "--older-than", "30d", "--dry-run").stdout
    kflow("rm", "old", "missing", status=2)
    assert ids(kflow) == ["old", "kept"]

    result = json.loads(kflow("rm", "--older-than", "30d", "--json").stdout)
    assert result["removed"] == ["old"] and result["freed"] > 500_000
    assert store.stat().st_size <= size + 16384
    assert ids(kflow, "secret7") == [] and ids(kflow, "small") == ["kept"]

    kflow("rm", "last")
    for table in ("runs", "spans", "attachments", "blobs", "run_blobs", "unindexed"):
        assert query(kflow, f"SELECT * FROM {table}") == []
    assert indexed_words(kflow) == set()


def test_the_manual_has_every_column_and_its_queries_work(kflow):
    flow = write_flow(
        kflow,
        """
        outputs: [WorthFuzzing]
        steps:
          - {agent: a, prompt: l2tp_tunnel_register, tools: [echo], results: {WorthFuzzing: bool}}
        """,
    )
    with StandIn([Call("echo", Text="attach"), Call("set-results", WorthFuzzing=True)]) as model:
        kflow("run", flow, "--model", model.spec)

    manual = (ROOT / "docs" / "trajectories.md").read_text()
    examples = re.search(r"```sql\n(.*?)```", manual, re.S)[1].split(";")[:-1]
    assert len(examples) > 5 and all(query(kflow, example) for example in examples)
    for table in ("runs", "spans", "attachments", "span_text"):
        for (column,) in query(kflow, "SELECT name FROM pragma_table_info(?)", table):
            assert f"`{column}`" in manual
