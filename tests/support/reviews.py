"""A small tree, patches against it, and a public-inbox mirror, for review, revise and watch."""

from support import lives
from support.models import Call
from support.repo import Repo

FILE = "net/demo/read.c"
CODE = """\
int demo_read(struct demo *demo)
{
\tint size;

\tsize = demo->size;
\tif (!size)
\t\treturn 0;
\tdemo->reads++;
\tdemo->total += size;
\treturn size;
}

int demo_close(struct demo *demo)
{
\tdemo->size = 0;
\tdemo->reads = 0;
\treturn 0;
}
"""
LOCKED = CODE.replace("\tsize = demo", "\tlock(demo);\n\tsize = demo")
MAINTAINERS = f"DEMO\nM:\t{lives.MAINTAINER}\nL:\tdemo@lists.example.org\nF:\tnet/demo/\n"
ORIGIN = "demo: add reading"
CLOSES = f"Closes: https://syzkaller.appspot.com/bug?extid={lives.BUG}\n"
STABLE = "Cc: stable@vger.kernel.org\n"
SIGN_OFF = f"Signed-off-by: {lives.AUTHOR}\n"
TO = f"{lives.MAINTAINER}, demo@lists.example.org"


class Tree:
    """Its HEAD stays at the first commit. Each diff() builds on the one before."""

    def __init__(self, repo, files=None):
        self.repo = repo
        self.base = repo.commit({FILE: CODE, "MAINTAINERS": MAINTAINERS} | (files or {}), ORIGIN)
        self.fixes = f'Fixes: {self.base[:12]} ("{ORIGIN}")\n'
        self.tags = self.fixes + lives.tag() + CLOSES + STABLE + SIGN_OFF

    def diff(self, files):
        before = self.repo.git("write-tree").strip()
        self.repo.write(files)
        self.repo.git("add", "-A")
        return self.repo.git("diff", "--cached", "-M", before)

    def mail(self, diff, name="v1", prefix="PATCH net", title=lives.TITLE, **options):
        text, notes = options.pop("text", "It may be freed."), options.pop("notes", "")
        body = f"{text}\n\n{options.pop('tags', self.tags)}---\n{notes}\n{diff}"
        return lives.mail(name, 1, lives.AUTHOR, f"[{prefix}] {title}", body, to=TO, **options)

    def flags(self, *mails):
        path = self.repo.path.parent / "thread.mbox"
        path.write_text(lives.mbox(mails))
        return ["--src", self.repo, "--patch", path, "--sandbox", "jail"]


def point(text, line=None, category="race_condition", **fields):
    place = {"File": FILE, "Line": line} if line else {}
    return {"Category": category, "Text": text, "Instead": "Do better."} | place | fields


def says(*points):
    return [Call("set-results", Points=list(points))]


def add_to_inbox(path, mails):
    """One commit for each mail, as public-inbox writes them."""
    is_new = not path.exists()
    path.mkdir(parents=True, exist_ok=True)
    inbox = Repo(path)
    inbox.git("init", "-q", "--bare", "-b", "master")
    stream = b""
    for number, mail in enumerate(mails):
        raw = mail.encode() if isinstance(mail, str) else mail
        stream += b"commit refs/heads/master\ncommitter List <list@example.org> 1700000000 +0000\n"
        stream += b"data 0\n" + (b"" if is_new or number else b"from refs/heads/master^0\n")
        stream += b"M 100644 inline m\ndata %d\n%s\n" % (len(raw), raw)
    inbox.git("fast-import", "--quiet", stdin=stream)
    return path
