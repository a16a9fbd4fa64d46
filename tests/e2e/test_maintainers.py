"""MAINTAINERS in small. A test on the Linux tree compares the tool with get_maintainer.pl."""

import pytest

MAINTAINERS = """\
Descriptions of section entries
	M: *Mail* patches to

FILE SYSTEMS
M:	fs maintainer <old@example.org> (on Mondays)
L:	fs@example.org (moderated for non-subscribers)
L:	closed@example.org (subscribers-only)
S:	Maintained
F:	fs
X:	fs/orphan/

PAD
M:	pad@example.org
R:	fs maintainer <fs-maintainer@example.org>
R:	"reviewer, pad" <reviewer@example.org>
F:	fs/pad*.[ch]
K:	\\bpad_read\\b

THE REST
M:	top@example.org
L:	all@example.org
F:	*
F:	*/
"""
FILES = {"fs/pad.c": "", "fs/orphan/a.c": "", "fsck": "", "mm/user.c": "pad_read();\nint a;\n"}


def subsystems(answer):
    return [each["Name"] for each in answer["Subsystems"]]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_path(kflow, repo, newline):
    mailmap = "fs maintainer <fs-maintainer@example.org> <OLD@example.org>\n"
    repo.commit(FILES | {"MAINTAINERS": MAINTAINERS.replace("\n", newline), ".mailmap": mailmap})
    calls = [{"Path": path} for path in [*FILES, "./fs/", "fs/nonesuch.c"]]
    pad, orphan, alike, user, folder, missing = kflow.tools("maintainers", calls, "--src", repo)
    assert pad["Maintainers"] == ["pad@example.org", "fs maintainer <fs-maintainer@example.org>"]
    assert pad["Reviewers"] == ['"reviewer, pad" <reviewer@example.org>']
    assert pad["Lists"] == ["fs@example.org", "all@example.org"]
    assert subsystems(orphan) == subsystems(alike) == ["THE REST"]
    assert subsystems(user) == ["THE REST", "PAD"]
    assert subsystems(folder) == ["FILE SYSTEMS", "THE REST"] and "nonesuch" in missing["error"]


def test_keywords_count_only_in_the_lines_that_change(kflow, repo):
    repo.commit(FILES | {"MAINTAINERS": MAINTAINERS})
    repo.commit({"mm/user.c": "pad_read();\nint b;\n"})
    assert subsystems(kflow.tool("maintainers", {}, "--src", repo)) == ["THE REST"]
    repo.commit({"mm/user.c": "int b;\n"})
    assert "PAD" in subsystems(kflow.tool("maintainers", {}, "--src", repo))
