"""Files and folders as sources of ingest."""

import base64
import gzip
import json
import lzma

from support.lives import (
    AUTHOR,
    BUG,
    CRASH,
    CRASH_TITLE,
    HASH,
    REVIEWER,
    SEPARATOR,
    TITLE,
    diff,
    ingest,
    mbox,
    outline,
    patch,
    query,
    record,
    reply,
    report,
    source_flags,
)

MAILS = [report(), patch("one", 1), reply("why", 2, "one", "Why?\nFrom where?")]


def write(kflow, files):
    for name, content in files.items():
        (kflow.cwd / name).parent.mkdir(parents=True, exist_ok=True)
        (kflow.cwd / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return list(files)


def test_every_way_to_save_mail_is_the_same(kflow):
    text = mbox(MAILS)
    assert ingest(kflow, *write(kflow, {"plain": text}))["Reviews"] == 1
    assert query(kflow, "SELECT text FROM reviews") == [("Why?\nFrom where?",)]

    files = {
        "a.gz": gzip.compress(text[:500].encode()) + gzip.compress(text[500:].encode()),
        "b.xz": lzma.compress(text.encode()),
        "windows": "\ufeff" + text.replace("\n", "\r\n"),
        "noted": "\nSaved from the list.\n\n" + text,
        "lower.eml": MAILS[1].replace("Message-ID", "message-id"),
        "empty": "",
    }
    write(kflow, {f"mail/.sub/{('cur', 'new')[n % 2]}/{n}:2,S": MAILS[n] for n in range(3)})
    write(kflow, {"mail/tmp/9": "half", "mail/README": "Subject: none", "mail/x.EML": MAILS[2]})
    counts = ingest(kflow, *write(kflow, files), "mail")
    assert (counts["NewMails"], counts["Broken"], counts["ChangedBugs"]) == (0, 0, 0)


def test_encodings_and_a_list_that_rewrites(kflow):
    head, _, body = patch("one", 1, text="Grüße.").partition("\n\n")
    head = head.replace(f"From: {AUTHOR}", "From: =?iso-8859-1?q?=C4uthor?= <Author@example.org>")
    mime = "Content-Type: text/plain; charset=latin1\nContent-Transfer-Encoding: base64"
    encoded = base64.encodebytes(body.replace("\n", "\r\n").encode("latin1")).decode()
    relayed = reply("why", 2, "one", "Why?", "Reviewer via Demo <demo@lists.example.org>")
    mails = [f"{head}\n{mime}\n\n{encoded}", f"Reply-To: {REVIEWER}\n{relayed}"]
    ingest(kflow, *write(kflow, {"m": mbox(mails)}))
    bug = kflow.tool("show-bug", {"Id": BUG})
    [version] = bug["Versions"]
    assert version["From"] == "Äuthor <author@example.org>"
    assert version["Reviews"][0]["From"] == REVIEWER
    assert bug["Fix"]["Description"].startswith("Grüße.\n") and bug["Fix"]["Diff"] == diff()


def test_what_is_broken_is_counted_and_skipped(kflow):
    many = mbox(patch(f"n{n}", 1, bug=None, text="Long. " * 999) for n in range(40))
    files = {
        "a.mbox": mbox(MAILS[:1])
        + SEPARATOR
        + "\0\1 noise\n\n"
        + mbox(["From: a@b\n\nHi", *MAILS]),
        "b.jsonl": record() + '{"bug_id": \n[1]\n{"title": "none"}\n\n' + record(bug_id="b" * 20),
        "c.eml": "noise",
        "d.gz": gzip.compress(many.encode())[:-30],
    }
    counts = ingest(kflow, *write(kflow, files))
    assert (counts["Broken"], counts["Bugs"], counts["Reviews"]) == (7, 2, 1)
    assert "a.mbox: mail 2" in counts["Notes"][0] and "b.jsonl: line 2" in counts["Notes"][2]
    assert query(kflow, "SELECT DISTINCT diff FROM messages WHERE id LIKE 'n%'") == [(diff(),)]


def test_what_is_no_source(kflow):
    write(kflow, {"wide": record().encode("utf-16"), "list": "[\n{}\n]", "notes/a.txt": "Hello"})
    causes = {"none": "No such file", "wide": "UTF-16", "list": "jq", "notes": "no maildir"}
    for name, cause in causes.items():
        assert cause in kflow("run", "ingest", *source_flags([name]), status=2).stderr


def message(name, day, sender, subject, body, parent=None):
    return {
        "message_id": f"<{name}@example.org>",
        "in_reply_to": parent and f"<{parent}@example.org>",
        "from_addr": sender,
        "date": f"2024-01-0{day}T00:00:00+00:00",
        "subject": subject,
        "body": body,
    }


def test_the_flat_shape(kflow):
    def said(sender, body):
        return {"from": sender, "date": "2024-01-02", "subject": f"Re: {TITLE}", "body": body}

    talk = [said(REVIEWER, "Why?"), said("lkp@example.org", "It fails."), said("a@b", "LGTM")]
    versions = [
        {"version": 1, "subject": f"[PATCH] {TITLE}", "diff": diff(), "discussion": talk},
        {"version": 2, "subject": "demo: lock it", "diff": diff("b();"), "cover_letter": None},
        {"version": 5, "subject": f"[PATCH 5.10] {TITLE}", "diff": diff(), "discussion": []},
    ]
    fix = {"fix_commit_hash": HASH, "fix_commit_message": TITLE, "final_patch_diff": diff("c();")}
    lines = record(patch_evolution=versions, c_reproducer="main", fix_date="2024-01-09", **fix)
    lines += record(bug_id="b" * 20, patch_evolution=json.dumps(versions), subsystem=float("nan"))
    lines += record(bug_id="c" * 20, crash_report="\udc80\0 😀")
    ingest(kflow, *write(kflow, {"flat": lines}))
    *bugs, odd = kflow.tools("show-bug", [{"Id": name} for name in (BUG, "b" * 20, "c" * 20)])
    for bug in bugs:
        assert [(v["Version"], len(v["Reviews"])) for v in bug["Versions"]] == [(1, 1), (2, 0)]
    assert [each["Tree"] for each in bugs[0]["Backports"]] == ["5.10"]
    assert bugs[0]["Fix"]["Diff"] == diff("c();") and bugs[0]["Reproducers"][0]["Text"] == "main"
    assert odd["CrashReport"] == "\ufffd\ufffd 😀"

    ingest(kflow, *write(kflow, {"m": mbox(MAILS)}))
    assert outline(kflow.tool("show-bug", {"Id": BUG})["Versions"])[0] == "v1 one: why"


def test_the_full_shape_meets_the_mail_by_title(kflow):
    first = message("one", 1, AUTHOR, f"[PATCH] {TITLE}", diff())
    review = message("why", 2, REVIEWER, f"Re: [PATCH] {TITLE}", "Why?", "one")
    second = message("two", 3, AUTHOR, f"[PATCH v2] {TITLE}", "Its diff was taken out.")
    line = {
        "bug_id": "f" * 40,
        "title": CRASH_TITLE,
        "first_crash": "2023-12-01T00:00:00Z",
        "fix_time": "2024-02-01T00:00:00Z",
        "fix_commits": [{"hash": HASH, "title": TITLE, "date": None, "patch_diff": diff()}],
        "crashes": [{"crash_report": CRASH, "syz_reproducer": "read()"}, {"crash_report": "Oops"}],
        "discussions": [{"messages": [first, review]}, {"messages": [second]}],
        "patch_versions": [{"version": 2, "subject": second["subject"], "diff": diff("b();")}],
    }
    ingest(kflow, *write(kflow, {"full": json.dumps(line)}))
    assert ingest(kflow, *write(kflow, {"m": mbox([report()])}))["Bugs"] == 1
    bug = kflow.tool("show-bug", {"Id": "f" * 40})
    assert (bug["Id"], bug["Reported"]) == (BUG, "2023-12-01T00:00:00Z")
    assert outline(bug["Versions"]) == ["v1 one: why", "v2 two:"]
    assert (bug["Fix"]["Hash"], bug["Fix"]["Date"]) == (HASH, "2024-02-01T00:00:00Z")
