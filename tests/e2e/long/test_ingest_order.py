"""The memory depends on what was ingested, and not on how."""

import random
import signal
import sqlite3
import time
from contextlib import closing

import pytest
from support.cli import Kflow
from support.lives import (
    AUTHOR,
    CRASH_TITLE,
    database,
    diff,
    dump,
    ingest,
    mbox,
    patch,
    query,
    record,
    reply,
    report,
    source_flags,
)
from support.stories import all_mails, bug_of

TWIN = "d" * 20
# Copies that compete for a Message-ID, and bugs that become one or stop being one.
RIVALS = [
    patch("twice", 1, bug="a" * 20),
    patch("twice", 1, bug="b" * 20),
    patch("relayed", 2, "PATCH v2", bug="a" * 20),
    f"Reply-To: {AUTHOR}\n"
    + patch("relayed", 2, bug="c" * 20, sender="A via List <l@example.org>"),
    reply("why", 3, "twice", "Why?"),
    reply("why", 3, "relayed", "Why not?"),
    report("single", bug="e" * 20, title="WARNING in single"),
    report("twin", bug=TWIN, title="WARNING in twins"),
]
RECORDS = [
    record(bug_id="1" * 40, title="WARNING in single"),
    record(bug_id="2" * 40, title="WARNING in twins"),
    record(bug_id="3" * 40, title="WARNING in twins"),
    record(bug_id=bug_of("new threads"), title=CRASH_TITLE, fix_commit_message="a"),
    record(bug_id=bug_of("new threads"), fix_commit_message="b", final_patch_diff=diff()),
]


def new_home(folder):
    folder.mkdir(exist_ok=True)
    return Kflow(folder, cwd=folder)


def ingest_items(kflow, items):
    (kflow.cwd / "a").write_text(mbox(item for item in items if item not in RECORDS))
    (kflow.cwd / "b").write_text("".join(item for item in items if item in RECORDS))
    return ingest(kflow, "a", "b")


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    kflow = new_home(tmp_path_factory.mktemp("whole"))
    ingest_items(kflow, all_mails() + RIVALS + RECORDS)
    assert query(kflow, "SELECT * FROM aliases WHERE alias != bug") == [("1" * 40, "e" * 20)]
    return dump(kflow)


@pytest.mark.parametrize("seed", range(8))
def test_any_order_split_and_repetition(kflow, expected, seed):
    dice = random.Random(seed)
    items = all_mails() + RIVALS + RECORDS
    items += dice.sample(items, 20)
    dice.shuffle(items)
    runs = 2 + 2 * seed
    for run in range(runs):
        ingest_items(kflow, items[run::runs])
    assert dump(kflow) == expected


def test_only_what_a_mail_bears_on_is_rebuilt(kflow):
    mails = all_mails()
    ingest_items(kflow, mails[:-1])
    before = set(query(kflow, "SELECT id, digest FROM bugs"))
    counts = ingest_items(kflow, mails)
    assert (counts["NewMails"], counts["ChangedBugs"]) == (1, 1)
    assert len(set(query(kflow, "SELECT id, digest FROM bugs")) - before) == 1


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """An mbox, and the memory that it makes."""
    kflow = new_home(tmp_path_factory.mktemp("large"))
    mails = (
        text
        for n in range(3000)
        for text in (
            report(f"r{n}", bug=f"{n:020x}"),
            patch(f"p{n}", 1, title=f"demo: fix {n}", bug=f"{n:020x}", change=diff(path=f"{n}.c")),
            reply(f"q{n}", 2, f"p{n}", "Why?"),
        )
    )
    (kflow.cwd / "large.mbox").write_text(mbox(mails))
    start = time.monotonic()
    ingest(kflow, "large.mbox")
    return kflow.cwd / "large.mbox", time.monotonic() - start, dump(kflow)


def test_being_killed_again_and_again(kflow, large):
    path, seconds, whole = large
    endings = []
    for share, how in [(0.1, signal.SIGKILL), (0.3, signal.SIGINT), *[(0.5, signal.SIGKILL)] * 2]:
        with kflow.start("run", "ingest", *source_flags([path])) as process:
            time.sleep(seconds * share)
            process.send_signal(how)
            endings.append(process.wait())
    assert -signal.SIGKILL in endings
    ingest(kflow, path)
    assert dump(kflow) == whole
    assert query(kflow, "PRAGMA integrity_check") == [("ok",)]


def test_two_at_once(kflow, large):
    path, _, whole = large
    with kflow.start("run", "ingest", *source_flags([path])) as other:
        ingest(kflow, path)
        assert other.wait() == 0
    assert dump(kflow) == whole


def test_a_later_or_damaged_file_is_left_alone(kflow):
    ingest_items(kflow, RECORDS)
    with closing(sqlite3.connect(database(kflow))) as connection:
        connection.execute("PRAGMA user_version = 99")
    assert "later kflow" in kflow.tool("show-bug", {"Id": TWIN})["error"]
    database(kflow).write_text("noise" * 1000)
    assert "remove the file" in kflow("run", "ingest", "--sources", "b", status=1).stderr
