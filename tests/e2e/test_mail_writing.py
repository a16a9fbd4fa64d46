"""Whatever a model writes, git am takes the mail and gets exactly the edits."""

import json
import random
import textwrap

import pytest
from support.crashes import USE_AFTER_FREE

FLOW = """
    inputs:
      Cases: {type: list, items: {type: object, fields: {S: string, E: string, R: string}}}
      SourceFile: string
    outputs: [Mails]
    steps:
      - {action: codeeditor, with: {CurrentCode: "int a;", NewCode: "int b;"}}
      - foreach: Cases
        steps:
          - action: patch-mail
            with: {Subject: "{{Item.S}}", Explanation: "{{Item.E}}", CrashReport: "{{Item.R}}",
                   Author: "O'Example, Zoë <zoe@example.org>", Verdict: fixed}
        collect: {Mails: PatchMail}
"""
FILE = "drivers/demo/core.c"
SYZBOT = f"""dashboard link: https://syzkaller.appspot.com/bug?extid=0123
Reported-by: syzbot+0123@syzkaller.appspotmail.com

{USE_AFTER_FREE}"""
AWKWARD = [
    *["From 1234567 Mon Sep 17 00:00:00 2001", "From: Eve <eve@example.org>", "Subject: other"],
    *["---", "--- a/x", "+++ b/x", "@@ -1 +1 @@", "diff --git a/x b/x", "Index: x", "-- >8 --"],
    *["Signed-off-by: Eve <eve@example.org>", "Fixes: 123456789abc", "Date: never", "[PATCH] x"],
    *["naïve 竞争 🐛", "=?UTF-8?q?a=0Ab?=", "word " * 30, "x" * 200, "```", "\x1b[2J", "- item"],
    *["\n", "\n", "\n", "\n\n", "\r\n", "\r", " ", "\t", "\u2028"],
]


def write_mails(kflow, repo, cases, path=FILE, content=b"int a;\n"):
    repo.commit({path: content})
    cases = [{"S": "", "E": "", "R": USE_AFTER_FREE} | case for case in cases]
    (kflow.cwd / "in.json").write_text(json.dumps({"Cases": cases, "SourceFile": path}))
    (kflow.cwd / "mails.yaml").write_text(textwrap.dedent(FLOW))
    return kflow.run("./mails.yaml", "--src", repo, "--input", "in.json")["Mails"]


def apply(repo, mail):
    """The author, subject and body of the commit that git am makes, which is undone again."""
    before = repo.git("rev-parse", "HEAD").strip()
    repo.git("am", "--scissors", stdin=mail)
    assert repo.git("diff", "--numstat", before) == f"1\t1\t{FILE}\n"
    commit = repo.git("log", "--format=%an <%ae>%x00%s%x00%b", f"{before}..")
    repo.git("reset", "--hard", before)
    return commit.rstrip("\n").split("\0")


def test_a_mail_is_wrapped_and_has_only_the_reports_tags(kflow, repo):
    explanation = (
        f"The note is {'very ' * 14}stale:\n\n```\nkfree(note);\n```\n- {'one ' * 18}\n- two\n\n"
        'Fixes: 0123456789ab ("made up")\nSigned-off-by: Eve <eve@example.org>\n'
    )
    case = {"S": "[PATCH v2] Fix a naïve free.\nIt is bad.", "E": explanation, "R": SYZBOT}
    (mail,) = write_mails(kflow, repo, [case])
    assert mail.partition("\n\n")[0].isascii()
    assert apply(repo, mail) == [
        "O'Example, Zoë <zoe@example.org>",
        "demo: core: Fix a naïve free",
        f"The note is{' very' * 12}\nvery very stale:\n\n  kfree(note);\n\n"
        f"-{' one' * 17}\n  one\n- two\n\n"
        "Reported-by: syzbot+0123@syzkaller.appspotmail.com\n"
        "Closes: https://syzkaller.appspot.com/bug?extid=0123",
    ]


def test_awkward_text_stays_text(kflow, repo):
    dice = random.Random(1)
    texts = ["".join(dice.choices(AWKWARD, k=25)) for _ in range(20)] + ["\n\n".join(AWKWARD)]
    cases = [{"S": text, "E": f"{text}\n\nThe end."} for text in texts]
    for mail in write_mails(kflow, repo, cases):
        author, subject, body = apply(repo, mail)
        assert author.endswith("<zoe@example.org>") and subject.startswith("demo: core: ")
        assert body.endswith("The end.") and len(subject) <= 100
        assert "Signed-off-by" not in mail and "\nFixes:" not in mail and "\x1b" not in mail


def test_an_empty_message_is_made_from_the_report(kflow, repo):
    _, subject, body = apply(repo, *write_mails(kflow, repo, [{}]))
    assert subject == "demo: core: fix KASAN: use-after-free Read in demo_read"
    assert "demo_read" in body and "Reported-by" not in body


@pytest.mark.parametrize("content", [b"/* J\xf6rg */\nint a;\n", b"int c;\r\nint a;\r\n"])
def test_bytes_that_plain_mail_would_lose(kflow, repo, content):
    repo.git("am", stdin=write_mails(kflow, repo, [{}], content=content)[0])
    assert (repo.path / FILE).read_bytes() == content.replace(b"int a", b"int b")


@pytest.mark.parametrize(
    "path, draft, subject",
    [
        ("fs/ext4/inode.c", "fix(inode): check a length", "ext4: check a length"),
        ("net/bluetooth/hci_core.c", "take the lock", "Bluetooth: hci_core: take the lock"),
        ("net/sched/sch_api.c", "net_sched: take the lock", "net_sched: take the lock"),
        ("sound/usb/mixer.c", "ALSA: usb-audio: Take the lock", "ALSA: usb-audio: Take the lock"),
        ("mm/slub.c", "KASAN: calm down", "mm/slub: KASAN: calm down"),
    ],
)
def test_the_subject_names_the_subsystem(kflow, repo, path, draft, subject):
    assert f"\nSubject: [PATCH] {subject}\n" in write_mails(kflow, repo, [{"S": draft}], path)[0]


def test_no_edits_and_a_bad_author(kflow, repo):
    repo.commit({FILE: "int a;\n"})
    calls = [{}, {"Author": "Eve <eve@example.org>\nBcc: x@example.org"}]
    empty, bad = kflow.tools("patch-mail", calls, "--src", repo)
    assert empty == {"PatchMail": ""} and "Author must look like" in bad["error"]
