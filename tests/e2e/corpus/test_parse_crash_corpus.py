"""parse-crash against syzbot's own answers. Each test prints its score (pytest -s)."""

import email
import gzip
import json
import re

import pytest


def labelled(folder):
    """Each file's header, and its log without the header and without the expected report."""
    for path in sorted(folder.iterdir()):
        header, _, log = ("\n" + path.read_bytes().decode(errors="replace")).partition("\n\n")
        labels = {}
        for key, value in re.findall(r"(?m)^([A-Z]+): *(.*)", header):
            labels.setdefault(key, []).append(value.strip())
        yield labels, log.partition("\nREPORT:\n")[0]


def parse(kflow, logs):
    return kflow.tools("parse-crash", [{"Log": log.replace("\0", "")} for log in logs])


def share(what, pairs):
    agree = [found == expected for found, expected in pairs]
    print(f"{what}: {sum(agree)} of {len(agree)}")
    return sum(agree) / len(agree)


def plain(title):
    return re.sub(r"^(\[.*?\] )*(.*?(test|boot) error: )?| \(\d+\)$", "", title)


@pytest.fixture
def console_logs(kflow, shared):
    labels, logs = zip(*labelled(shared / "data/console-logs"), strict=True)
    return [
        ({"TITLE": [""], "TYPE": [""], "ALT": []} | expected, crash)
        for expected, crash in zip(labels, parse(kflow, logs), strict=True)
    ]


def test_console_logs(console_logs):
    whole = [(e, c) for e, c in console_logs if e["TITLE"][0] and "CORRUPTED" not in e]
    assert share("titles", [(c["Title"], e["TITLE"][0]) for e, c in whole]) >= 0.95
    assert share("types", [(c["Type"], e["TYPE"][0]) for e, c in whole]) >= 0.95
    assert share("other titles", [(c["AltTitles"], sorted(e["ALT"])) for e, c in whole]) >= 0.95
    assert share("whole", [(c["Corrupted"], False) for _, c in whole]) >= 0.98
    damaged = [c for e, c in console_logs if "CORRUPTED" in e]
    assert share("corrupted", [(c["Corrupted"], True) for c in damaged]) >= 0.9
    quiet = [c for e, c in console_logs if not e["TITLE"][0]]
    assert share("no crash", [(c["Crashed"], False) for c in quiet]) == 1


def test_guilty_files(kflow, shared):
    labels, logs = zip(*labelled(shared / "data/guilty-file"), strict=True)
    found = zip(labels, parse(kflow, logs), strict=True)
    assert share("guilty files", [(c["GuiltyFile"], e["FILE"][0]) for e, c in found]) >= 0.9


def test_titles_of_fixed_bugs(kflow, shared):
    with gzip.open(shared / "data/bugs.jsonl.gz") as lines:
        bugs = [json.loads(line) for line in lines]
    found = zip(bugs, parse(kflow, [bug["crash_report"] for bug in bugs]), strict=True)
    assert share("titles", [(c["Title"], plain(bug["title"])) for bug, c in found]) >= 0.9


def test_whole_mails(kflow, shared):
    mbox = gzip.decompress((shared / "data/mail/2024.mbox.gz").read_bytes()).decode(
        errors="replace"
    )
    mails = [
        mail
        for mail in re.split(r"(?m)^From \S+ .*\n", mbox)
        if "\nsyzbot found the following" in mail and "\nSubject: [syzbot]" in mail
        if "build error" not in mail
    ]
    headers = [email.message_from_string(mail) for mail in mails]
    found = list(zip(headers, parse(kflow, mails), strict=True))
    titles = [(c["Title"], plain(" ".join(h["Subject"].split()))) for h, c in found]
    assert share("titles", titles) >= 0.85
    assert (
        share("reporters", [(f"<{c['ReportedBy']}>" in h["From"], True) for h, c in found]) >= 0.99
    )
    assert share("configs", [("/.config?x=" in c["ConfigURL"], True) for _, c in found]) >= 0.99
