"""--patch on what git, diff and quilt really write."""

import gzip
import json
import os
import random
import re
import subprocess

import pytest
from support.repo import Repo

LINES = "".join(f"line {n}\n" for n in range(60))
BLOB = random.Random(1).randbytes(5000)


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    """The tag `text` has changes that any diff can hold, `all` also those that only git's can."""
    repo = Repo.create(tmp_path_factory.mktemp("history"))
    repo.commit(
        {
            "fs/a.c": LINES,
            "fs/dos.c": "a\r\nb\r\nc\r\n",
            "fs/latin.c": b"caf\xe9\nend",
            "fs/gone.c": "gone\n",
            "with space/ä\t.c": "one\n",
            "old.c": LINES.upper(),
            "run.sh": "true\n",
            "turns": "into a link\n",
            "delta.bin": BLOB,
        }
    )
    repo.git("tag", "base")
    first = LINES.replace("line 9\n", "nine\n").replace("line 40\n", "")
    repo.commit({"fs/a.c": first, "fs/new.c": "new\n", "fs/gone.c": None}, "First")
    repo.commit(
        {
            "fs/a.c": first.replace("nine\n", "From nine\nto ten\n"),
            "fs/dos.c": "a\r\nB\r\nc\r\n",
            "fs/latin.c": b"th\xe9\nend\nmore",
            "with space/ä\t.c": "two\n",
        },
        "Zweite Änderung\n\nWhy.",
    )
    repo.git("tag", "text")
    (repo.path / "run.sh").chmod(0o755)
    repo.write({"turns": None, "old.c": None})
    (repo.path / "turns").symlink_to("fs/a.c")
    repo.commit(
        {
            "moved here.c": LINES.upper() + "more\n",
            "copy.c": first,
            "empty": "",
            "delta.bin": BLOB[:2000] + b"\0new" + BLOB[2000:],
            "literal.bin": b"\0\1\2",
        },
        "Third",
    )
    repo.git("tag", "all")
    return repo


def raw(repo, command):
    return repo.git(*command.split()).encode(errors="surrogateescape")


def change(kflow, repo, *args, **options):
    """The paths, modes and blob ids of the change, and the whole text."""
    done = kflow("tool", "read-patch-diff", "--src", repo, *args, "{}", **options)
    text = json.loads(done.stdout)["PatchDiff"]
    return re.findall(r"(?m)^(?:diff --git|index|\w+ mode|\w+ file mode) .*", text), text


@pytest.fixture
def check(kflow, history, tmp_path):
    def check(patch, tip):
        if isinstance(patch, bytes):
            (tmp_path / "saved").write_bytes(patch)
            patch = tmp_path / "saved"
        headers, text = change(kflow, history, "--rev", "base", "--patch", patch)
        assert headers and headers == change(kflow, history, "--rev", f"base..{tip}")[0]
        return text

    return check


@pytest.mark.parametrize(
    "command",
    [
        "diff --binary base all",
        "diff --binary -C -C --no-prefix base all",
        "diff --binary -U0 --no-renames base all",
        "diff --binary -B -D --src-prefix=x/old/ --dst-prefix=x/new/ base all",
        "-c core.quotePath=false diff --binary --color=always -R all base",
        "log -p --binary --stat --color=always base..all",
        "log -p --binary --reverse --format=fuller base..all",
        "log -p --binary --oneline base..all",
        "log -p --binary --format=email base..all",
        "show --binary all~2 all~ all",
        "format-patch --stdout --cover-letter --thread base..all",
        "format-patch --stdout --attach -N base..all",
    ],
)
def test_what_git_writes(check, history, command):
    check(raw(history, command), "all")


@pytest.mark.parametrize(
    "save",
    [
        gzip.compress,
        lambda text: text.replace(b"\n", b"\r\n"),
        lambda text: re.sub(rb"\r?\n", b"\r\n", text),
        lambda text: b"\xef\xbb\xbf\n\n" + text,
    ],
)
def test_ways_to_save_a_series(check, history, save):
    text = check(save(raw(history, "format-patch --stdout base..all")), "all")
    assert re.search(r"(?s)First.*Zweite Änderung.*Why\..*Third", text)


def test_powershell(check, history):
    diff = history.git("diff", "base", "text~").replace("\n", "\r\n")
    check(diff.encode("utf-16"), "text~")


def test_diff_of_two_folders(check, history, tmp_path):
    for tag in ("base", "text"):
        subprocess.run(
            ["tar", "x", "-C", tmp_path],
            input=raw(history, f"archive --prefix=v/{tag}/ {tag}"),
            check=True,
        )
    env = os.environ | {"TZ": "EST5"}
    done = subprocess.run(
        ["diff", "-urNpa", "v/base", "v/text"], cwd=tmp_path, env=env, capture_output=True
    )
    check(done.stdout, "text")


def test_folder_with_two_versions(kflow, check, history, tmp_path):
    folder = tmp_path / "out"
    history.git("format-patch", "-o", folder, "--cover-letter", "base..text")
    history.git("format-patch", "-o", folder, "-v2", "base..all")
    (folder / "notes.txt").write_text("to do\n")
    check(folder, "all")

    next(folder.glob("v2-0002*")).unlink()
    check(folder, "text")

    next(folder.glob("0001*")).unlink()
    done = kflow("tool", "read-patch-diff", "--src", history, "--patch", folder, "{}", status=2)
    assert re.search("v2 of .* is incomplete: missing 2/3", done.stderr)


def test_queue_out_of_several_series(check, history, tmp_path):
    folder = tmp_path / "queue"
    folder.mkdir()
    for name, tag, commit in (("9", "v3 7/9", "all~2"), ("10", "", "all~"), ("11", "1/2", "all")):
        mail = raw(history, f"format-patch --stdout -1 {commit}")
        (folder / f"{name}.PATCH").write_bytes(mail.replace(b"[PATCH]", f"[PATCH {tag}]".encode()))
    check(folder, "all")


def test_quilt_series(kflow, check, history, tmp_path):
    folder = tmp_path / "patches"
    (folder / "sub").mkdir(parents=True)
    (folder / "z").write_bytes(raw(history, "diff --no-prefix base text~"))
    (folder / "sub/a.patch").write_bytes(raw(history, "diff text text~"))
    (folder / "unused.patch").write_text("not in the series\n")
    (folder / "series").write_bytes(b"# in order\r\nz -p0\r\n\r\nsub/a.patch -R # backwards\r\n")
    check(folder, "text")

    for line, message in (("lost", "lost is missing"), ("../z", "leads out of the folder")):
        (folder / "series").write_text(f"z\n{line}\n")
        done = kflow("tool", "read-patch-diff", "--src", history, "--patch", folder, "{}", status=2)
        assert "series, line 2" in done.stderr and message in done.stderr


def test_standard_input(kflow, history):
    patch = history.git("show", "text~")
    headers, _ = change(kflow, history, "--rev", "base", "--patch", "-", stdin=patch)
    assert headers == change(kflow, history, "--rev", "text~")[0]


@pytest.mark.parametrize(
    ("rev", "command", "message"),
    [
        ("all", "format-patch --stdout base..all", "the whole series is already applied"),
        ("text~", "format-patch --stdout base..all", r"patch 1 of 3 \(First\).*leave it out"),
        ("all", "diff --binary text all -- delta.bin", "delta.bin: .*already applied"),
        ("text", "diff -U0 text~ text", "already applied"),
        ("text", "show all", "delta.bin: .*--binary"),
        ("base", "show text", "fs/a.c: hunk 1 of 1"),
    ],
)
def test_does_not_apply(kflow, history, tmp_path, rev, command, message):
    (tmp_path / "saved").write_bytes(raw(history, command))
    args = ("--src", history, "--rev", rev, "--patch", "saved", "{}")
    assert re.search(message, kflow("tool", "read-patch-diff", *args, status=2).stderr)


def test_unpacking_has_a_limit(kflow, history, tmp_path):
    (tmp_path / "huge.gz").write_bytes(gzip.compress(bytes(1 << 20)) * 4000)
    done = kflow("tool", "read-patch-diff", "--src", history, "--patch", "huge.gz", "{}", status=2)
    assert "more than the limit of 128" in done.stderr
