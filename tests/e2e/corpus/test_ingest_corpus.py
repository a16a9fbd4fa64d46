"""ingest on real mail and bugs, checked against Python's mail reader and b4."""

import email
import email.policy
import gzip
import json
import re
from collections import Counter

import b4
import pytest
from support.cli import Kflow
from support.lives import ingest, query

# The kind, the version, and the position.
QUIRKS = {
    "attached-patch-text": "trial 1 0/0",
    "autosel": "backport 1 1/52",
    "base64-crlf-diff": "trial 1 0/0",
    "base64-patch": "backport 1 6/8",
    "base64-reply": "tag 1 0/4",
    "body-from-line": "trial 1 0/0",
    "comma-tags": "patch 2 0/0",
    "cover-letter-v2": "cover 2 0/2",
    "cover-letter": "cover 1 0/4",
    "gbk": "comment 1 0/0",
    "iso-2022-jp": "comment 2 0/0",
    "latin1-8bit": "applied 1 1/1",
    "multipart-alternative-html": "tag 1 0/0",
    "net-next-v3-series": "patch 3 1/1",
    "non-english-reply-prefix": "comment 5 0/0",
    "patchv2-no-space": "patch 2 0/0",
    "patchwork-bot-applied": "applied 3 0/0",
    "pgp-signed": "comment 1 0/0",
    "qp-patch": "patch 1 0/0",
    "qp-reply": "trial 1 0/0",
    "resend-v2": "patch 2 0/0",
    "resend": "patch 1 0/0",
    "rfc": "cover 1 0/1",
    "rfc2047-from-base64": "comment 1 0/0",
    "rfc2047-subject": "comment 1 0/0",
    "stable-5.10": "backport 1 0/0",
    "stable-series": "backport 1 0/1",
    "stable-with-version": "backport 2 0/2",
    "syzbot-report": "report 1 0/0",
    "syzbot-test-result": "bot 1 0/0",
    "two-digit-version": "patch 17 1/14",
    "uppercase-V": "patch 2 0/0",
    "windows-1252": "comment 1 0/0",
}

# Why kflow and b4 differ; docs/ingest.md explains each. The first that matches counts.
DIFFERENCES = {
    "joined by a comma": r".*\[[^]\n]*\S,v\d",
    "after a hyphen": r".*\[[^]\n]*-v\d+\b[^.]",
    "0/0": r".* 0/0\]",
    "a patch inside a reply": r"(?ms)R[eE]: .*^Subject: \[[^\n]*PATCH",
    "behind a prefix": r"(?:R[eE]: )?(?:\[[^]\n]*\] )*[^[\n]*(?<!^R[eE]): *\[",
}


@pytest.fixture(scope="module")
def records(shared):
    with gzip.open(shared / "data/bugs.jsonl.gz") as lines:
        return [json.loads(line) for line in lines]


def test_quirks(kflow, shared):
    paths = {path.stem: path for path in (shared / "data/mail-quirks").glob("*.eml")}
    assert paths.keys() == QUIRKS.keys()
    assert ingest(kflow, shared / "data/mail-quirks")["Mails"] == len(paths)
    mails = [
        email.message_from_bytes(path.read_bytes(), policy=email.policy.default)
        for path in paths.values()
    ]
    shown = kflow.tools("show-mail", [{"MessageId": mail["Message-ID"]} for mail in mails])
    kinds = ["{Kind} {Version} {Part}/{Parts}".format(**ours) for ours in shown]
    assert dict(zip(paths, kinds, strict=True)) == QUIRKS

    for name, mail, ours in zip(paths, mails, shown, strict=True):
        [sender] = mail["From"].addresses
        assert ours["From"] == f"{sender.display_name} <{sender.addr_spec.lower()}>".strip(), name
        assert ours["Subject"].split() == mail["Subject"].split(), name
        parts = [part for part in mail.walk() if part.get_content_maintype() == "text"]
        text = "\n".join(p.get_content() for p in parts if p.get_content_subtype() != "html")
        # Unflowing drops the quote marks of the lines that it joins.
        words = Counter(re.findall(r"[^\s>]+", ours["Body"] + "\n" + ours["Diff"]))
        assert words == Counter(re.findall(r"[^\s>]+", text)), name
        assert bool(ours["Diff"]) == bool(re.search(r"(?m)^\+\+\+ ", text)), name
        assert "\r" not in ours["Body"] + ours["Diff"], name


@pytest.fixture(scope="module")
def memory(shared, tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpus")
    kflow = Kflow(folder, cwd=folder)
    counts = ingest(kflow, shared / "data/mail", shared / "data/bugs.jsonl.gz", timeout=600)
    print(counts)
    assert (counts["Mails"], counts["NewRecords"], counts["Broken"]) == (27102, 2242, 0)
    return kflow


def test_every_record_keeps_its_fix(memory, records):
    fixes = "SELECT alias, title, diff FROM aliases JOIN fixes USING (bug)"
    stored = {alias: rest for alias, *rest in query(memory, fixes)}
    for bug in records:
        assert stored[bug["bug_id"]] == [bug["fix_commit_message"].strip(), bug["final_patch_diff"]]


def test_versions_rise_with_time(memory):
    pairs = """SELECT count(*), total(b.date < a.date) FROM versions a JOIN versions b
               USING (bug, series) WHERE a.version < b.version"""
    [(count, backwards)] = query(memory, pairs)
    assert count > 1000 and backwards == 0


def test_most_posted_fixes_are_found_in_the_mail(memory, records):
    posted = {bug["bug_id"] for bug in records if bug["fix_status"] != "merged"}
    found = posted & {bug for (bug,) in query(memory, "SELECT bug FROM versions")}
    print(f"{len(found)} of {len(posted)} fixes that the dataset took from mail have versions")
    assert len(found) > 0.95 * len(posted)


def test_subjects_agree_with_b4(memory):
    rows = query(memory, "SELECT subject, version, part, parts, body FROM messages")
    totals, causes = Counter(), Counter()
    for subject, version, part, parts, body in rows:
        theirs = b4.LoreSubject(subject)
        if not re.search(r"(?i)\[[^]]*patch", subject):
            continue
        group = "replies" if theirs.reply else "postings"
        totals[group] += 1
        ours = (version, part, parts) if parts else (version, 1, 1)
        if ours != (theirs.revision, theirs.counter, theirs.expected):
            text = f"{subject}\n{body}"
            known = (cause for cause, rule in DIFFERENCES.items() if re.match(rule, text))
            causes[group, next(known, subject)] += 1

    print(f"b4 {b4.__VERSION__}: {dict(totals)}; differences: {dict(causes)}")
    assert {cause for _, cause in causes} <= DIFFERENCES.keys()
    differing = sum(count for (group, _), count in causes.items() if group == "postings")
    assert differing <= 0.01 * totals["postings"]
