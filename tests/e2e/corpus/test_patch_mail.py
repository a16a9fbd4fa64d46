"""--patch reads real mail as `git mailinfo` and `git apply` do."""

import gzip
import json
import re
import subprocess
from collections import defaultdict

import pytest
from support import BUILD

SEPARATOR = b"From mboxrd@z Thu Jan  1 00:00:00 1970\n"


def probe(paths):
    names = "".join(f"{path}\n" for path in paths).encode()
    done = subprocess.run(
        [BUILD / "libexec/tests/patch-probe"], input=names, capture_output=True, check=True
    )
    return [json.loads(line) for line in done.stdout.splitlines()]


def header(mail, name):
    found = re.search(rb"(?im)^%s:\s*(.*)" % name, mail.partition(b"\n\n")[0])
    return found[1] if found else b""


def files(series):
    return [file for patch in series.get("patches", []) for file in patch["files"]]


@pytest.fixture(scope="module")
def mails(shared):
    boxes = sorted((shared / "data/mail").glob("*.mbox.gz"))
    return [
        mail for box in boxes for mail in gzip.decompress(box.read_bytes()).split(SEPARATOR)[1:]
    ]


def test_quirks(shared):
    paths = sorted((shared / "data/mail-quirks").glob("*.eml"))
    read = {path.stem: series for path, series in zip(paths, probe(paths), strict=True)}
    encoded = {"attached-patch-text", "base64-crlf-diff", "base64-patch", "rfc2047-subject"}
    plain = {path.stem for path in paths if b"\n@@ -" in path.read_bytes()}
    assert {name for name, series in read.items() if files(series)} == encoded | plain
    assert "cover letter" in read["cover-letter-v2"]["error"]
    assert read["body-from-line"]["patches"][0]["subject"].startswith("nfc: port100")


def test_mails_agree_with_git(mails, repo):
    """Every encoded patch and a share of the plain ones. git garbles format=flowed."""
    compared = []
    for number, mail in enumerate(mails):
        encoded = re.search(rb"(?i)base64|quoted", header(mail, b"Content-Transfer-Encoding"))
        if not header(mail, b"Subject").startswith(b"[PATCH") or (number % 4 and not encoded):
            continue
        if b"flowed" in header(mail, b"Content-Type") or re.search(
            rb" 0+/\d", header(mail, b"Subject")
        ):
            continue
        diff = repo.path / f"{number}.diff"
        repo.git("mailinfo", "message", diff, stdin=mail, check=False)
        numstat = repo.git("apply", "--numstat", diff, check=False)
        if numstat:
            diff.with_suffix(".eml").write_bytes(mail)
            compared.append((diff, [line.split("\t") for line in numstat.splitlines()]))

    assert len(compared) > 1000
    ours = probe(diff.with_suffix(".eml") for diff, _ in compared)
    gits = probe(diff for diff, _ in compared)
    for (diff, numstat), from_mail, from_diff in zip(compared, ours, gits, strict=True):
        for file, (added, removed, name) in zip(files(from_mail), numstat, strict=True):
            assert (file["added"], file["removed"]) == (int(added), int(removed)), diff
            # With no tree, a plain diff's strip level stays open.
            assert file["name"].endswith(name), diff
        assert files(from_mail) == files(from_diff), diff


def test_threads_give_their_newest_version(mails, tmp_path):
    """Where one sender numbers the versions of a single patch, the answer is plain."""
    threads = defaultdict(list)
    for mail in mails:
        ids = (
            header(mail, b"References")
            or header(mail, b"In-Reply-To")
            or header(mail, b"Message-ID")
        )
        threads[ids.partition(b">")[0]].append(mail)

    paths = []
    for number, thread in enumerate(threads.values()):
        posted = [mail for mail in thread if header(mail, b"Subject").startswith(b"[")]
        posted = [mail for mail in posted if b"\n@@ -" in mail]
        tags = [
            re.match(rb"\[PATCH(?: [vV](\d+))?\] [^[]", header(mail, b"Subject")) for mail in posted
        ]
        if len(posted) < 2 or not all(tags) or len({header(mail, b"From") for mail in posted}) > 1:
            continue
        versions = [int(tag[1] or 1) for tag in tags]
        if len(set(versions)) == len(versions):
            paths += [tmp_path / f"{number}.mbox", tmp_path / f"{number}.eml"]
            paths[-2].write_bytes(b"".join(SEPARATOR + mail for mail in thread))
            paths[-1].write_bytes(SEPARATOR + posted[versions.index(max(versions))])

    read = probe(paths)
    assert len(read) > 60
    for path, thread, newest in zip(paths[::2], read[::2], read[1::2], strict=True):
        assert thread.get("patches") == newest.get("patches"), path
