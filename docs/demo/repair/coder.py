"""Runs a command with a scripted model, which it adds as --model. Usage: coder.py COMMAND...

The script's first edit does not compile, its second does not fix the bug, and its third does.
It reads nothing that it is told, so it shows the machinery and not how well a model does.
"""

import subprocess
import sys

from support.models import Call, StandIn  # type: ignore[import-not-found]


def attempt(current: str, new: str) -> list[Call]:
    return [
        Call("codeeditor", SourceFile="drivers/misc/notepad.c", CurrentCode=current, NewCode=new),
        Call(
            "set-results",
            Subject="forget a note when it is dropped",
            Explanation="notepad_drop() frees the note but keeps the pointer, so the next "
            "NOTEPAD_PEEK reads freed memory and the next NOTEPAD_DROP frees it again.\n\n"
            "Clear the pointer. All its users hold note_lock and check it for NULL.",
        ),
    ]


SCRIPT = [
    *attempt("\tkfree(note);", "\tkfree(note);\n\tposition = 0;"),
    *attempt("\tposition = 0;", "\tcursor = 0;"),
    *attempt("\tcursor = 0;", "\tnote = NULL;"),
]

if __name__ == "__main__":
    with StandIn(SCRIPT) as model:
        status = subprocess.call([*sys.argv[1:], "--model", model.spec])
    sys.exit(status)
