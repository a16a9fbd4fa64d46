"""All shared mail and bugs in under 60 s and 300 MB; ten times as much in 12 times the time."""

import gzip
import json
import re
import subprocess
import time
from pathlib import Path

from support.cli import Kflow
from support.lives import source_flags

HEX = rb"(syzbot\+|id=|ommit |/c/|\"bug_id\": ?\"|_hash\": ?\")([0-9a-f]{12})"
THREADING = rb"(?im)^(?:message-id|in-reply-to|references):.*(?:\n[ \t].*)*"
TITLES = rb'(?m)(^Subject:.*(?:\n[ \t].*)*|"(?:title|fix_commit_message)": ?"(?:[^"\\]|\\.)*)'


def make_distinct(text, copy):
    """The same lives with other Message-IDs, bug ids, commits and titles."""
    text = re.sub(HEX, lambda found: b"%s%012x" % (found[1], int(found[2], 16) ^ copy), text)
    text = re.sub(THREADING, lambda found: found[0].replace(b"<", b"<%d." % copy), text)
    text = re.sub(rb"(lore\.kernel\.org/[\w-]+/)", rb"\g<1>%d." % copy, text)
    return re.sub(TITLES, rb"\1 copy%d" % copy, text)


def peaks(pid, found):
    """Notes the highest resident size so far of a process and of each below it, in kB."""
    try:
        peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    except OSError:
        return
    found[pid] = int(peak[1]) if peak else found.get(pid, 0)
    for child in children:
        peaks(child, found)


def measure(folder, sources):
    """The counts, the seconds, and the megabytes of kflow and all its workers together."""
    folder.mkdir()
    kflow, found, start = Kflow(folder, cwd=folder), {}, time.perf_counter()
    flags = source_flags(sources)
    with kflow.start("run", "ingest", "--json", *flags, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peaks(process.pid, found)
            time.sleep(0.05)
        counts = json.load(process.stdout)
    result = counts, time.perf_counter() - start, sum(found.values()) / 1000
    print("{0[Mails]} mails, {0[Bugs]} bugs: {1:.1f} s, {2:.0f} MB".format(*result))
    return result


def test_ingest(shared, tmp_path):
    originals = [*sorted((shared / "data/mail").iterdir()), shared / "data/bugs.jsonl.gz"]
    copies = []
    for path in originals:
        text = gzip.decompress(path.read_bytes())
        for copy in range(1, 10):
            copies.append(tmp_path / f"{copy}-{path.name}")
            copies[-1].write_bytes(gzip.compress(make_distinct(text, copy), 1))

    once, seconds, megabytes = measure(tmp_path / "once", originals)
    tenfold, tenfold_seconds, _ = measure(tmp_path / "tenfold", originals + copies)
    print(f"ten times the input takes {tenfold_seconds / seconds:.1f} times as long")
    assert tenfold["Mails"] == 10 * once["Mails"] and tenfold["Bugs"] > 9.9 * once["Bugs"]
    assert seconds < 60 and megabytes < 300
    assert tenfold_seconds <= 12 * seconds
