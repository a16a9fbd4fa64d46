"""review with the real MAINTAINERS and checkpatch.pl, and no model."""

import difflib

from support import lives
from support.reviews import CLOSES, SIGN_OFF, STABLE

FILE = "net/l2tp/l2tp_core.c"


def test_it_is_silent_on_a_clean_fix_and_finds_planted_faults(kflow, linux, tmp_path):
    old = linux.git("show", f"HEAD:{FILE}")
    people = kflow.tool("maintainers", {"Path": FILE}, "--src", linux)
    fixes = linux.git("log", "-1", "--abbrev=12", '--format=Fixes: %h ("%s")')
    body = f"The size may be zero.\n\n{fixes}{lives.tag()}{CLOSES}{STABLE}{SIGN_OFF}---\n"

    def review(line, to):
        new = old.replace("\tint rc = 0;\n", f"\tint rc = 0;\n{line}\n", 1)
        lines = [text.splitlines(keepends=True) for text in (old, new)]
        diff = "".join(difflib.unified_diff(*lines, f"a/{FILE}", f"b/{FILE}"))
        subject = "[PATCH net] l2tp: fix an empty read"
        mail = lives.mail("v1", 1, lives.AUTHOR, subject, body + diff, to=", ".join(to))
        (tmp_path / "mail").write_text(mail)
        return kflow.run("review", "--src", linux, "--patch", "mail", "--sandbox=jail", timeout=900)

    clean = review("\tint size = 0;", people["Maintainers"] + people["Lists"])
    assert clean["Points"] == [] and "checkpatch" not in clean["Review"]

    missing, style = review("\tint size=0;", people["Maintainers"][1:] + people["Lists"])["Points"]
    assert people["Maintainers"][0] in missing["Text"]
    assert (style["Source"], style["File"]) == ("check: checkpatch", FILE)
    assert old.splitlines()[style["Line"] - 2] == "\tint rc = 0;"
