"""Made-up bugs whose first patch is reviewed and sent again."""

import hashlib

from support import lives

FIXES_TAG = 'Fixes: 0123456789ab ("add it")'


def bug_of(name):
    return hashlib.sha1(name.encode()).hexdigest()[:20]


def crash(name):
    return (
        f"BUG: KASAN: use-after-free in {name}_read+0x10/0x20 fs/{name}/read.c:12\n"
        "Read of size 8 at addr ffff888000000000 by task t/1\n\nCall Trace:\n"
        f" {name}_read+0x10/0x20 fs/{name}/read.c:12\n"
    )


def change(path, function, *lines):
    added = "".join(f"+\t{line}\n" for line in lines)
    return (
        f"diff --git a/{path} b/{path}\n--- a/{path}\n+++ b/{path}\n"
        f"@@ -1,2 +1,{2 + len(lines)} @@ static int {function}(void)\n \ta();\n{added} \tb();\n"
    )


def report(name, day):
    title = f"KASAN: use-after-free Read in {name}_read"
    return lives.report(f"{name}-0", day, bug_of(name), title).replace(lives.CRASH, crash(name))


def revised(name, day, review="This races with close, so please take the lock.", **options):
    """A report; a day later a null check; a review; on day 3 a lock elsewhere; then "Applied".

    Options: title, the other bugs that v2 also fixes, and its tags.
    """
    title = options.get("title", f"{name}: keep readers from freed data")
    also = "".join(f"\n{lives.tag(bug_of(other))}".rstrip() for other in options.get("also", []))
    first = change(f"fs/{name}/read.c", f"{name}_read", "if (!data)", "\treturn 0;")
    locked = "mutex_lock(&m);", "c();", "d();", "e();", "mutex_unlock(&m);"
    second = change(f"fs/{name}/close.c", f"{name}_close", *locked)
    text = f"Closing frees the data while a reader uses it. Fix it by locking in {name}_close()."
    common = {"title": title, "bug": bug_of(name)}
    return [
        report(name, day),
        lives.patch(f"{name}-1", day + 1, change=first, **common),
        lives.reply(f"{name}-r", day + 1.5, f"{name}-1", review, subject=f"[PATCH] {title}"),
        lives.patch(
            f"{name}-2",
            day + 3,
            options.get("tags", "PATCH v2"),
            text=f"{text}\n\n{FIXES_TAG}{also}",
            notes="v2: take the lock in place of a check\n",
            change=second,
            **common,
        ),
        lives.reply(f"{name}-a", day + 4, f"{name}-2", "Applied, thanks.", lives.MAINTAINER, title),
    ]


def remember(kflow, *bugs):
    """Each of BUGS is a list of mails."""
    path = kflow.cwd / "bugs.mbox"
    path.write_text(lives.mbox(mail for bug in bugs for mail in bug))
    lives.ingest(kflow, path)
