"""git-log, git-show, git-blame and fixes-tag, with real git in the jail."""

import email
import json
import subprocess
import textwrap

import pytest
from support.repo import Repo

FILE = "fs/pad.c"
FIRST = "int peek(void);\n\nint drop(void)\n{\n\tkfree(note);\n\treturn 0;\n}\n"
PEEK = "\nint peek(void)\n{\n\tlock(); /* caf\xe9 */\n\treturn *note;\n}\n"
FIX = """
    inputs: {Old: string, New: string}
    outputs: [Fixes, FixesReason, PatchMail]
    steps:
      - action: codeeditor
        with: {SourceFile: fs/pad.c, CurrentCode: "{{Old}}", NewCode: "{{New}}"}
      - action: fixes-tag
      - action: patch-mail
"""


@pytest.fixture(scope="module")
def pad(tmp_path_factory):
    """A history whose last commit, `cure`, lies in the future of the commit that is checked out."""
    repo = Repo.create(tmp_path_factory.mktemp("history"))
    both = (FIRST + PEEK).encode("latin-1")
    repo.root = repo.commit({FILE: FIRST}, "Import")
    repo.peek = repo.commit({FILE: both}, "pad: add peek\n\nIt reads the note.")
    repo.notes = repo.commit({"README": "--all\n"}, "Add notes")
    repo.cure = repo.commit({FILE: both.replace(b"*note", b"secret")}, "pad: the real cure")
    repo.git("tag", "-a", "-m", "Next", "next")
    repo.git("checkout", "-q", repo.notes)
    return repo


def ask(kflow, repo, tool, calls, *options):
    answers = kflow.tools(tool, calls, "--src", repo, "--sandbox", "jail", *options)
    return [answer.get("Output") or "error: " + answer["error"] for answer in answers]


def commits(log):
    return [line[:12] for line in log.splitlines()]


def short(*ids):
    return [each[:12] for each in ids]


def fix(kflow, repo, old, new, *options):
    (kflow.cwd / "fix.yaml").write_text(textwrap.dedent(FIX))
    (kflow.cwd / "in.json").write_text(json.dumps({"Old": old, "New": new}))
    options = ["--src", repo, "--sandbox", "jail", "--input", "in.json", *options]
    return kflow.run("./fix.yaml", *options)


def test_each_argument_narrows_the_log(kflow, pad):
    cases = [
        ({}, [pad.notes, pad.peek, pad.root]),
        ({"Count": 1, "PathPrefix": "fs/", "Since": "2 years"}, [pad.peek]),
        ({"CodeRegexp": "k(free|malloc)"}, [pad.root]),
        ({"SymbolName": "peek", "SourcePath": FILE}, [pad.peek]),
        ({"MessageRegexps": ["ADD", "reads|writes"]}, [pad.peek]),
        ({"CodeRegexp": "--all"}, [pad.notes]),
    ]
    logs = ask(kflow, pad, "git-log", [call for call, _ in cases])
    assert [commits(log) for log in logs] == [short(*ids) for _, ids in cases]
    assert logs[0].endswith(" Import [the history starts here]\n")


def test_no_argument_is_an_option(kflow, pad):
    calls = [{"PathPrefix": "--all"}, {"SymbolName": "--all", "PathPrefix": "fs"}]
    assert ask(kflow, pad, "git-log", calls) == ["No commit matches.\n"] * 2
    calls = [{"Since": "--all"}, {"PathPrefix": "../x"}, {"CodeRegexp": "("}]
    since, path, regexp = ask(kflow, pad, "git-log", calls)
    assert "2021-03-01" in since and "top of the tree" in path and "invalid regex" in regexp


def test_show_prints_what_git_does(kflow, pad):
    calls = [{"Commit": "HEAD"}, {"Commit": f"{pad.peek[:8]}^:{FILE}"}, {"Commit": pad.root}]
    head, old_file, root = ask(kflow, pad, "git-show", calls)
    assert head == pad.git("show", pad.notes) and old_file == FIRST
    assert root.startswith("[The history starts here")


def test_later_commits_are_hidden(kflow, pad):
    blob, tag = pad.git("rev-parse", f"{pad.cure}:{FILE}", "next").split()
    ids = [pad.cure, f"{pad.cure}~1", blob, tag, "0123abcd"]
    for answer in ask(kflow, pad, "git-show", [{"Commit": each} for each in ids]):
        assert answer.endswith("names no single commit in the history of this tree")
    names = ["master", "next", "--all", ":/cure", "HEAD@{1}", f"HEAD..{pad.cure}"]
    for answer in ask(kflow, pad, "git-show", [{"Commit": each} for each in names]):
        assert "Commit must be an id" in answer


def test_blame_follows_a_patch_that_renames_and_shifts(kflow, pad):
    (kflow.cwd / "move.patch").write_text(
        f"diff --git a/{FILE} b/fs/new.c\nrename from {FILE}\nrename to fs/new.c\n"
        f"--- a/{FILE}\n+++ b/fs/new.c\n@@ -1,2 +1,3 @@\n+int first;\n int peek(void);\n \n"
        "diff --git a/x.c b/x.c\nnew file mode 100644\n"
        "--- /dev/null\n+++ b/x.c\n@@ -0,0 +1 @@\n+x\n"
    )
    calls = [{"File": name, "Start": 1, "End": 99} for name in ("fs/new.c", "x.c")]
    moved, new = ask(kflow, pad, "git-blame", calls, "--patch", "move.patch")
    assert commits(moved) == short("0" * 12, *["^" + pad.root] * 7, *[pad.peek] * 6)
    assert "x.c is new" in new


def test_the_mail_names_the_commit_that_wrote_the_changed_line(kflow, pad):
    done = fix(kflow, pad, "\treturn *note;", "\treturn note ? *note : 0;")
    body = email.message_from_string(done["PatchMail"]).get_payload(decode=True).decode("latin-1")
    assert f'\n\nFixes: {pad.peek[:12]} ("pad: add peek")\n---\n' in body
    assert (
        fix(kflow, pad, "\treturn *note;", "\tcheck();\n\treturn *note;")["Fixes"] == done["Fixes"]
    )


def test_the_first_commit_is_never_named(kflow, pad):
    done = fix(kflow, pad, "\tkfree(note);", "\tkfree(note);\n\tnote = NULL;")
    assert done["Fixes"] == "" and "as old as" in done["FixesReason"]


def clone(source, path, *options):
    subprocess.run(["git", "clone", "-q", *options, source, path], check=True, capture_output=True)
    return Repo(path)


def test_a_shallow_clone(kflow, pad):
    shallow = clone(f"file://{pad}", kflow.cwd / "shallow", "--depth=2")
    (log,) = ask(kflow, shallow, "git-log", [{}])
    assert commits(log) == short(pad.notes, pad.peek) and log.endswith("starts here]\n")
    assert fix(kflow, shallow, "\treturn *note;", "\treturn 0;")["Fixes"] == ""


def test_a_linked_worktree_of_a_clone_that_borrows_its_objects(kflow, pad):
    borrower = clone(pad.path, kflow.cwd / "borrower", "--shared")
    borrower.git("worktree", "add", "-q", "--detach", kflow.cwd / "linked", pad.peek)
    borrower.git("config", "log.showSignature", "garbage")
    (log,) = ask(kflow, kflow.cwd / "linked", "git-log", [{}])
    assert commits(log) == short(pad.peek, pad.root)
