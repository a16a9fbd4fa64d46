import json
import random

import pytest

CORE = """#include <linux/demo.h>

int demo_read(struct demo *demo)
{
	if (!demo)
		return -EINVAL;

	return demo->value;
}

int demo_write(struct demo *demo)
{
	if (!demo)
		return -EINVAL;

	return 0;
}
"""


def edit(current, new, path="core.c"):
    return {"SourceFile": path, "CurrentCode": current, "NewCode": new}


@pytest.fixture
def session(kflow, repo, tmp_path):
    """Makes the calls in one flow. Returns what the last one gave."""

    def run(*calls):
        steps = [{"action": tool, "with": arguments} for tool, arguments in calls]
        result = {"read-file": "Contents", "codesearch-dir-index": "Files"}.get(
            calls[-1][0], "Output"
        )
        flow = tmp_path / "edits.yaml"
        flow.write_text(
            json.dumps(
                {"name": "edits", "description": "Edits.", "outputs": [result], "steps": steps}
            )
        )
        return kflow.run(flow, "--src", repo)[result]

    return run


@pytest.fixture
def edited(repo, session):
    """The files' bytes after git has applied what patch-diff shows of the edits."""

    def run(files, *edits):
        repo.commit(files)
        diff = session(*(("codeeditor", e) for e in edits), ("patch-diff", {}))
        assert repo.git("status", "--porcelain") == ""
        repo.git("apply", stdin=diff)
        paths = [p for p in repo.path.rglob("*") if p.is_file() and ".git" not in p.parts]
        return {str(p.relative_to(repo.path)): p.read_bytes().decode() for p in paths}

    return run


@pytest.fixture
def answers(kflow, repo):
    def run(*edits, content=CORE):
        repo.commit({"core.c": content})
        return kflow.tools("codeeditor", edits, "--src", repo)

    return run


def test_replacing_creating_and_deleting(edited):
    assert edited(
        {"core.c": CORE, "Makefile": "obj-y += core.o old.o\n", "old.c": "a\n", "older.c": "b\n"},
        edit("\treturn 0;", "\tdemo->value = 0;\n\treturn 0;"),
        edit("#include <linux/demo.h>\n\n", ""),
        edit("obj-y += core.o old.o\n", "obj-y += core.o new/\n", "Makefile"),
        edit("", "config DEMO\n\tbool", "new/Kconfig"),
        edit("\tbool", "\ttristate", "new/Kconfig"),
        {"SourceFile": "old.c", "Delete": True},
        edit("b", "", "older.c"),
    ) == {
        "core.c": CORE.replace("\treturn 0;", "\tdemo->value = 0;\n\treturn 0;").partition("\n\n")[
            2
        ],
        "Makefile": "obj-y += core.o new/\n",
        "new/Kconfig": "config DEMO\n\ttristate\n",
    }


def test_code_as_models_type_it(edited):
    expected = CORE.replace(
        "\treturn demo->value;", "\tif (demo->dead)\n\t\treturn 1;\n\treturn 2;"
    )
    edits = [
        edit(
            "\n    return demo -> value;  \n",
            "\n    if (demo->dead)\n        return 1;\n    return 2;",
        ),
        edit("return demo->value;", "\tif (demo->dead)\n\t\treturn 1;\n\treturn 2;"),
        edit("\treturn demo->value;\r\n", "\tif (demo->dead)\r\n\t\treturn 1;\r\n\treturn 2;\r\n"),
        edit("   8:\t\treturn demo->value;", "\tif (demo->dead)\n\t\treturn 1;\n\treturn 2;"),
        edit(
            "7:\t\n   8:\t\treturn demo->value;",
            "7:\t\n   8:\t\tif (demo->dead)\n\t\treturn 1;\n   9:\t\treturn 2;",
        ),
    ]
    files = {f"{i}.c": CORE for i in range(len(edits))}
    edits = [e | {"SourceFile": path} for e, path in zip(edits, files, strict=True)]
    assert edited(files, *edits) == dict.fromkeys(files, expected)


def test_an_exact_match_and_a_line_number_settle_a_tie(edited):
    assert edited(
        {"a.c": "x();\n\tx();\n", "b.c": "x();\nx();\n", "c.S": "1:\tnop\n"},
        edit("\tx();", "\ty();", "a.c"),
        edit("   2:\tx();", "y();", "b.c"),
        edit("1:\tnop", "2:\tret", "c.S"),
    ) == {"a.c": "x();\n\ty();\n", "b.c": "x();\ny();\n", "c.S": "2:\tret\n"}


def test_line_endings_and_byte_order_marks_stay(edited):
    assert edited(
        {
            "crlf": "a\r\nb\r\nc\r\n",
            "mixed": "a\r\nb\nc\r\n",
            "bom": "\ufeffa\nb\n",
            "open": "a\nb",
        },
        edit("b\n", "x\ny\n", "crlf"),
        edit("a\nb\nc", "a\nb\nx", "mixed"),
        edit("a", "x\na", "bom"),
        edit("b\n", "b\nx\n", "open"),
    ) == {
        "crlf": "a\r\nx\r\ny\r\nc\r\n",
        "mixed": "a\r\nb\nx\r\n",
        "bom": "\ufeffx\na\nb\n",
        "open": "a\nb\nx",
    }


def test_bytes_that_are_not_utf8_stay(repo, session):
    repo.commit({"core.c": b"/* caf\xe9 */\nint a;\n/* \xff */\n"})
    change = edit("/* caf\ufffd */\nint a;", "/* caf\ufffd */\nint b;")
    blob = repo.git("hash-object", "--stdin", stdin=b"/* caf\xe9 */\nint b;\n/* \xff */\n")
    assert f"..{blob[:7]}" in session(("codeeditor", change), ("patch-diff", {}))


def test_an_executable_stays_one_and_a_link_stays_a_link(repo, session):
    repo.write({"run.sh": "true\n"})
    (repo.path / "run.sh").chmod(0o755)
    (repo.path / "link.sh").symlink_to("run.sh")
    repo.commit({})
    diff = session(("codeeditor", edit("true", "false", "link.sh")), ("patch-diff", {}))
    assert "+++ b/run.sh" in diff and " 100755\n" in diff and "link.sh" not in diff


def test_random_edits_do_what_slicing_does(edited):
    rng = random.Random(1)
    lines = [f"line {i}\n" for i in range(40)]
    before, edits = "".join(lines), []
    for step in range(30):
        first = rng.randrange(len(lines))
        span = slice(first, first + rng.randint(1, 3))
        new = [f"\tnew {step}.{i}\n" for i in range(rng.randint(0, 4))]
        edits.append(edit("".join(lines[span]), "".join(new)))
        lines[span] = new
    assert edited({"core.c": before}, *edits) == {"core.c": "".join(lines)}


def test_the_answer_shows_the_new_lines(answers):
    (answer,) = answers(edit("return 0;", "return 1;"))
    assert "ignoring white space" in answer["Output"]
    assert "  16:\t\treturn 1;\n  17:\t}\n" in answer["Output"]


def test_an_ambiguous_match_lists_the_places(answers):
    two, many = answers(edit("\tif (!demo)", "x"), edit("x", "y"), content=CORE + "x\n" * 50)
    assert "matches 2 places" in two["error"]
    assert "   3:\tint demo_read" in two["error"] and "  11:\tint demo_write" in two["error"]
    assert "more than 8 places" in many["error"]


def test_a_failed_match_shows_the_nearest_text(answers):
    typo, part, _, again, unlike = answers(
        edit("int demo_write(struct demo *d)\n{\n\tif (!d)", "x"),
        edit("demo->value", "demo->other"),
        edit("\treturn 0;", "\treturn demo_flush(demo);"),
        edit("\treturn 0;", "\treturn demo_flush(demo);"),
        edit("@@@@@@", "x"),
    )
    assert "  11:\tint demo_write(struct demo *demo)\n" in typo["error"]
    assert "demo_read" not in typo["error"]
    assert "whole lines" in part["error"] and "   8:\t\treturn demo->value;" in part["error"]
    assert "NewCode is at line 16 already" in again["error"]
    assert "Nothing in the file is like it" in unlike["error"]


def test_mistakes(answers):
    cases = [
        (edit("", "x"), "exists"),
        (edit("", ""), "exists"),
        (edit("\treturn 0;", "\treturn 0;"), "changes nothing"),
        ({"SourceFile": "core.c", "CurrentCode": "\treturn 0;"}, "NewCode is missing"),
        (edit("\treturn 0;", "") | {"Delete": True}, "whole file"),
        (edit("a", "b", "missing.c"), "missing.c"),
        ({"SourceFile": "missing.c", "Delete": True}, "missing.c"),
        (edit("", "x", "../outside.c"), "outside"),
        (edit("", "x", ".git/config"), ".git"),
        (edit("", "x", "core.c/below.c"), "core.c"),
    ]
    for (_, words), answer in zip(cases, answers(*(call for call, _ in cases)), strict=True):
        assert words in answer.get("error", ""), answer


def test_patch_diff_holds_only_the_edits(repo, session):
    repo.commit({"a.c": "a\n", "b.c": "b\n", "c.c": "c\n"})
    repo.commit({"c.c": "the change\n"})
    edits = [("codeeditor", edit("a", "x", "a.c")), ("codeeditor", edit("b", "y", "b.c"))]
    diff = session(*edits, ("patch-diff", {"File": "b.c"}))
    assert "+y" in diff and "a.c" not in diff
    assert session(edits[0], ("codeeditor", edit("x", "a", "a.c")), ("patch-diff", {})) == ""


def test_every_read_tool_sees_the_edits(repo, session):
    repo.commit({"demo/core.c": CORE, "demo/old.c": "int demo_marker;\n"})
    edits = [
        ("codeeditor", edit("\treturn 0;", "\treturn demo_marker;", "demo/core.c")),
        ("codeeditor", edit("", "long demo_marker;", "demo/new.c")),
        ("codeeditor", {"SourceFile": "demo/old.c", "Delete": True}),
    ]
    search = ("grepper", {"Expression": "demo_marker"})
    found = session(search, *edits, search)
    assert "demo/core.c:16:" in found and "demo/new.c:1:" in found and "old.c" not in found
    read = ("read-file", {"File": "demo/core.c", "FirstLine": 16, "LineCount": 1})
    assert session(read, *edits, read) == "  16:\t\treturn demo_marker;\n"
    assert session(*edits, ("codesearch-dir-index", {"Dir": "demo"})) == ["core.c", "new.c"]
