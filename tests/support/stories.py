"""Bugs' lives as mail, each with the versions and reviews that a reader of the list would see."""

import hashlib

from support.lives import (
    AUTHOR,
    BUG,
    HASH,
    MAINTAINER,
    REVIEWER,
    TITLE,
    diff,
    mail,
    patch,
    reply,
    report,
    syzbot,
)

COPY = f"From: {AUTHOR}\n\nIt may be freed."
BACKPORT = f"From: {AUTHOR}\n\n[ Upstream commit {HASH} ]\n\nIt may be freed."
CAUSE = "The core frees its objects one grace period too soon, so readers must say who they are."
BOT = "patchwork-bot+demo@example.org"
APPLIED = f"Hello:\n\nThis patch was applied to demo.git\n\n  - {TITLE}\n    https://example.org/c/"

STORIES = {
    "new threads": (
        [
            report(),
            patch("one", 1, bug=None),
            reply("why", 2, "one", "Which lock is that? It may sleep."),
            reply("answer", 2.5, "one why", "The demo lock.", AUTHOR),
            patch("two", 3, "PATCH v2", notes="v2: take the other lock\n", change=diff("b();")),
            patch("three", 5, "PATCHv3 net", bug=None, change=diff("c();")),
            reply("taken", 6, "three", "Applied, thanks.", MAINTAINER),
        ],
        ["v1 one: why", "v2 two:", "v3 three:"],
    ),
    "retitled, with the tag": (
        [
            patch("one", 1, title="demo: add a check"),
            patch("two", 2, "PATCH V2", "core: free it later", change=diff(path="mm/core.c")),
        ],
        ["v1 one:", "v2 two:"],
    ),
    "retitled, with a link": (
        [
            patch("one", 1, title="demo: add a check", bug=None, text="Odd.", change=diff("x")),
            patch("two", 200, "PATCH v2", notes="https://lore.kernel.org/all/one@example.org/\n"),
        ],
        ["v1 one:", "v2 two:"],
    ),
    "retitled, with nothing": (
        [
            patch("one", 1, title="demo: fix a crash", bug=None),
            patch("other", 2, title="demo: tidy up", bug=None, text="No.", change=diff("z")),
            patch("two", 3, "PATCH v2"),
        ],
        ["v1 one:", "v2 two:"],
    ),
    "taken over in a reply": (
        [
            patch("one", 1),
            patch("two", 9, "PATCH v2", "demo: use RCU", sender=REVIEWER, bug=None, below="one"),
        ],
        ["v1 one:", "v2 two:"],
    ),
    "backports and positions": (
        [
            patch("one", 1, "PATCH 08/19"),
            patch("stable", 30, "PATCH 5.10", sender=MAINTAINER),
            reply("late", 31, "stable", "This needs another patch in 5.10."),
            patch("auto", 32, "PATCH AUTOSEL 5.4 03/20", sender=MAINTAINER, text=BACKPORT),
            patch("again", 33, "PATCH v2 6.1.y/6.6.y", sender=MAINTAINER, text=BACKPORT, bug=None),
        ],
        ["v1 one:"],
    ),
    "untagged after v8": (
        [
            patch("seven", 1, "PATCH v7"),
            patch("eight", 2, "PATCH v8"),
            patch("copy", 3, sender=MAINTAINER),
            patch("reworded", 4, title="demo: lock it", sender=MAINTAINER, text=COPY),
        ],
        ["v7 seven:", "v8 eight:"],
    ),
    "out of order": (
        [patch("one", 1), patch("three", 2, "PATCH v3"), patch("two", 3, "PATCH v2")],
        ["v1 one:", "v3 three:"],
    ),
    "sent again": (
        [
            patch("one", 1),
            patch("again", 20, "PATCH RESEND"),
            reply("why", 21, "again", "Add a Fixes tag."),
        ],
        ["v1 one: why"],
    ),
    "no review": (
        [
            report(),
            mail("trial", 1, AUTHOR, f"[PATCH] {TITLE}", f"#syz test\n\n{diff()}", "report"),
            patch("signed-trial", 1.5, notes="#syz test\n", to=syzbot(), below="report"),
            patch("one", 2, notes="#syz test\n"),
            reply("tested", 3, "one", "syzbot has tested the proposed patch.", syzbot()),
            reply("robot", 3, "one", "It fails to build.", "kernel test robot <lkp@example.org>"),
            reply("try", 3, "one", "#syz test: git://example.org/demo master"),
            reply("tag", 3, "one", f"Reviewed-by: {REVIEWER}"),
            reply(
                "nice", 3, "one", f"Hi,\n\nLooks good to me.\n\nAcked-by: {REVIEWER}\n\nThanks,\nR"
            ),
            reply("nit", 4, "one", f"Spell it out.\n\nReviewed-by: {REVIEWER}"),
            reply("but", 5, "one", "Applied, but please wrap lines next time.", MAINTAINER),
            mail("notice", 6, BOT, f"Re: {TITLE}", APPLIED + HASH[:12], "one"),
        ],
        ["v1 one: nit but"],
    ),
    "a series": (
        [
            mail("cover", 1, AUTHOR, "[PATCH v2 0/2] demo: fixes", "Changes in v2:\n- split it"),
            patch("helper", 1, "PATCH v2 1/2", "demo: add a helper", bug=None, below="cover"),
            patch("fix", 1, "PATCH v2 2/2", below="cover"),
            reply("all", 2, "cover", "Swap the two."),
            reply("first", 3, "cover helper", "Name it better."),
            reply("orphan", 4, "cover fix lost", "No, that races."),
        ],
        ["v2 fix: all first orphan"],
    ),
    "a maintainer's batch": (
        [
            patch("one", 1),
            mail("pull", 5, MAINTAINER, "[PATCH net 0/2] demo fixes", "Please pull."),
            patch("copy", 5, "PATCH net 1/2", sender=MAINTAINER, text=COPY, below="pull"),
            patch("own", 5, "PATCH net 2/2", "demo: x", sender=MAINTAINER, bug=None, below="pull"),
            reply("elsewhere", 6, "pull own", "That one is wrong."),
        ],
        ["v1 one:"],
    ),
    "a rival": (
        [
            report(),
            patch("rival", 1, title="demo: hide it", sender=REVIEWER, change=diff("return;")),
            patch("rival2", 2, "PATCH v2", "demo: hide it", sender=REVIEWER),
            patch("one", 3, bug=None, text=CAUSE, change=diff("rcu_read_lock();", "mm/core.c")),
            reply("named", 9, "report", f"#syz fix: {TITLE}"),
        ],
        ["v1 one:"],
    ),
    "a title used again": (
        [patch("old", -900, bug=None, sender=REVIEWER), patch("one", 1)],
        ["v1 one:"],
    ),
    "a thread that loops": (
        [patch("one", 1, below="b"), reply("a", 2, "one", "Why?"), reply("b", 3, "a", "How?")],
        ["v1 one: a b"],
    ),
}


def bug_of(story):
    return hashlib.sha1(story.encode()).hexdigest()[:20]


def mails_of(story):
    """With ids, titles, files and hashes of its own, so that all stories fit one memory."""
    bug = bug_of(story)
    return [
        text.replace(BUG, bug)
        .replace("@example.org", f"@{bug}.example.org")
        .replace("demo:", f"demo{bug}:")
        .replace(HASH[:12], bug[:12])
        for text in STORIES[story][0]
    ]


def all_mails():
    return [text for story in STORIES for text in mails_of(story)]
