"""The change, compared with what git itself prints."""

import random

import pytest
from support.workspace import c_source, change, mutate

BODY = "".join(f"\tline({i});\n" for i in range(12))


def assert_as_git_shows(kflow, repo):
    assert change(kflow, "--src", repo) == repo.git("show", "HEAD")


def test_every_kind_of_change(kflow, repo):
    names = ["with space", 'quo"te', "tab\there", "ümlaut", "back\\slash", "a.b", "a/b", "a0"]
    repo.commit(
        {name: f"{name}\n" for name in names}
        | {"binary": b"\0old", "no-newline": "a\nb", "gains-newline": "a", "crlf": "a\r\nb\r\n"}
        | {"mode": "x\n", "mode-and-text": "y\n", "to-link": "z\n", "to-folder": "f\n"}
        | {"to-file/inner": "i\n", "gone": "g\n", "emptied": "e\n", "gone-binary": b"\0\1"}
    )
    repo.write({"to-link": None, "to-folder": None, "to-file/inner": None})
    (repo.path / "to-file").rmdir()
    (repo.path / "to-link").symlink_to("mode")
    for name in ["mode", "mode-and-text"]:
        (repo.path / name).chmod(0o755)
    (repo.path / "module").mkdir()
    repo.git("update-index", "--add", "--cacheinfo", f"160000,{'12' * 20},module")
    repo.commit(
        {name: f"{name}\nmore\n" for name in names}
        | {"binary": b"\0new", "no-newline": "a\nc", "gains-newline": "a\n", "crlf": "a\r\nc\r\n"}
        | {"mode-and-text": "yy\n", "to-folder/inner": "j\n", "to-file": "k\n", "gone": None}
        | {"emptied": "", "new-empty": "", "new binary": b"\0\2", "gone-binary": None}
    )
    assert "Subproject commit" in repo.git("show")
    assert_as_git_shows(kflow, repo)


def test_renames(kflow, repo):
    texts = [c_source(seed) for seed in range(4)]
    repo.commit(
        {"same": texts[0], "old/name.c": texts[1], "edited é": texts[2], "rewritten": texts[3]}
        | {"twin/a": "twin\n", "twin/b": "twin\n", "empty": ""}
    )
    repo.commit(
        dict.fromkeys(["same", "old/name.c", "edited é", "rewritten", "twin/a", "twin/b", "empty"])
        | {"z same": texts[0], "new/name.c": texts[1][:-99] + "\n", "new/other.c": texts[1] + "x\n"}
        | {"b": "twin\n", "edited ü": "int x;\n" + texts[2], "unlike": BODY, "void": ""}
    )
    assert repo.git("show").count("rename from") == 6
    assert_as_git_shows(kflow, repo)


def test_hunk_headings_follow_attributes(kflow, repo):
    heads = {
        "label.c": "int f(void)\n{\nout:\t/* a label */\n",
        "label.txt": "int f(void)\n{\nout:\n",
        "plain/label.c": "int f(void)\n{\nout:\n",
        "deep/er/label.inc": "int f(void)\n{\nout:\n",
        "long.c": "static int " + "long_name " * 12 + "\n",
        "cut.c": "a" * 79 + "é\n",
        "spaces.h": "struct s {  \r\n",
        "board.dts": "/ {\n\t&uart0 {\n\t\tstatus = <1>\n",
        "lib.rs": "impl X {\n    pub(crate) unsafe fn go(&self) {\n    fn declared();\n",
        "tool.py": "class A:\n    async def go(self):\nx = 1\n",
        "data.fw": "text\n",
        "forced.bin": "head\n",
    }
    attributes = {
        ".gitattributes": "# comment\r\n*.[ch]\tdiff=cpp\r\n*.dts diff=dts\n*.rs text diff=rust\n"
        "*.py diff=python\n*.fw binary\n/deep/**/*.inc diff=cpp\n*.bin -diff\nforced.* diff\n",
        "plain/.gitattributes": "*.c !diff\n",
    }
    body = BODY.replace("line", "/*")
    repo.commit({name: head + body for name, head in heads.items()} | attributes)
    repo.commit({name: head + body + "\tend\n" for name, head in heads.items()})
    assert_as_git_shows(kflow, repo)


def test_commit_header(kflow, repo):
    repo.commit({".mailmap": "Mapped Name <mapped@example.org> <old@example.org>\n"})
    message = "\n\nSubject  \nsecond line\n\n\n\ttab\tand 字\ttab\nlast \n\n"
    repo.git(
        *("commit", "--allow-empty", "--cleanup=verbatim", "-m", message),
        *("--author=Old <old@example.org>", "--date=2021-03-04T23:05:06-03:30"),
    )
    repo.git("notes", "add", "-m", "A note\n\n\tindented")
    assert_as_git_shows(kflow, repo)

    repo.write({"f": "x\n"})
    repo.git("add", "f")
    repo.git("-c", "i18n.commitEncoding=latin1", "commit", "-F", "-", stdin=b"Caf\xe9\n")
    assert_as_git_shows(kflow, repo)

    repo.write({"f": "y\n"})
    repo.git("commit", "-a", "--allow-empty-message", "-m", "")
    repo.git("config", "core.abbrev", "12")
    assert_as_git_shows(kflow, repo)


@pytest.mark.parametrize("seed", range(2))
def test_random_edits_and_moves(kflow, repo, seed):
    dice = random.Random(seed)
    files = {f"d{i % 4}/f{i}.c": c_source(dice.random()) for i in range(40)}
    repo.commit(files | {".gitattributes": "d[01]/*.c diff=cpp\n"})
    edits = {}
    for name, text in files.items():
        target = dice.choice([name, name, f"moved/{name}", f"{name}.new"])
        edits |= {name: None, target: mutate(text, dice, dice.randrange(16))}
    repo.commit(edits)
    assert_as_git_shows(kflow, repo)
