"""Looking at a workspace through the tools, and at what git says of the same."""

import json
import random


def change(kflow, *args, **options):
    answer = kflow.tool("read-patch-diff", {}, *args, **options)
    assert "error" not in answer, answer["error"]
    return answer["PatchDiff"]


def refusal(kflow, *args, **options):
    """The message with which kflow turns its input down."""
    done = kflow("tool", "read-patch-diff", *args, status=2, **options)
    return json.loads(done.stdout)["error"]


def first_line(kflow, path, *args):
    answer = kflow.tool("read-file", {"File": path, "FirstLine": 1, "LineCount": 1}, *args)
    return answer.get("error") or answer["Contents"].split("\t", 1)[1].rstrip("\n")


def snapshot(folder):
    """Every name below FOLDER, with its mode, bytes and time."""
    return {
        path: (
            path.lstat().st_mode,
            path.is_file() and path.read_bytes(),
            # Git touches the shared half of a split index whenever it reads it.
            path.stem == "sharedindex" or path.lstat().st_mtime_ns,
        )
        for path in folder.rglob("*")
    }


def c_source(seed, functions=6):
    """Code with what makes diffs hard: repeated lines, labels and empty lines."""
    dice = random.Random(seed)
    text = ""
    for _ in range(functions):
        text += f"/*\n * Comment.\n */\nstatic int f{dice.randrange(9999)}(void)\n{{\n"
        for _ in range(dice.randrange(1, 14)):
            text += dice.choice(
                ["\n", "out:\n", "\tif (x) {\n\t\ty();\n\t}\n", f"\tg({dice.randrange(9999)});\n"]
            )
        text += "\treturn 0;\n}\n\n"
    return text


def mutate(text, dice, edits):
    """Drops, repeats and adds runs of lines."""
    lines = text.splitlines(keepends=True)
    for _ in range(edits):
        at, count = dice.randrange(len(lines) + 1), dice.randrange(1, 9)
        lines[at : at + count] = dice.choice(
            [[], lines[at : at + count] * 2, [f"\tnew({dice.randrange(9999)});\n"]]
        )
    return "".join(lines)
