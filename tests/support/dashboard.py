"""syzbot's dashboard with all that it says of a bug's crashes, and the bucket of its images."""

from support import lives
from support.kernel_services import HTML, NOT_FOUND, Syzbot

TREE = "https://git.example.org/linux.git"


class Dashboard(Syzbot):
    def __init__(self):
        super().__init__()
        self.files, self.rows = {}, []
        self.bugs[lives.BUG] = {"version": 1, "title": lives.CRASH_TITLE, "crashes": []}
        self.bug_url = f"{self.url}/bug?extid={lives.BUG}"

    def link(self, tag, text):
        key = f"{len(self.texts) + 1:x}"
        self.texts[key] = text
        return f"/text?tag={tag}&x={key}"

    def add_crash(self, day, commit, report, config, c=None, syz=None, **images):
        """IMAGES are kernel and disk: their bytes, or None for one that is gone."""
        crash = {
            "kernel-source-git": f"{TREE}/log/?id={commit}",
            "kernel-source-commit": commit,
            "kernel-config": self.link("KernelConfig", config),
            "crash-report-link": self.link("CrashReport", report),
        }
        for member, tag, text in ("c-reproducer", "ReproC", c), ("syz-reproducer", "ReproSyz", syz):
            crash |= {member: self.link(tag, text)} if text else {}
        self.bugs[lives.BUG]["crashes"].append(crash)

        self.files |= {f"/assets/{day}/{kind}.xz": content for kind, content in images.items()}
        assets = [f'[<a href="{self.url}/assets/{day}/{k}.xz">{k} image</a>]' for k in images]
        link = crash["crash-report-link"].replace("&", "&amp;")
        self.rows.append(
            f'<tr>\n<td class="time">2025/01/{day:02} 10:00</td>\n'
            f'<td class="repro"><a href="{link}">report</a></td>\n'
            f'<td class="assets">{"".join(assets)}</td>\n</tr>\n'
        )
        return crash

    def mail(self, crash, report):
        body = (
            f"HEAD commit:    {crash['kernel-source-commit'][:12]} Some subject\n"
            "git tree:       upstream\n"
            f"kernel config:  {self.url}{crash['kernel-config']}\n"
            f"dashboard link: {self.bug_url}\n"
            f"C reproducer:   {self.url}{crash['c-reproducer']}\n\n{lives.tag()}\n{report}"
        )
        return lives.mail("report", 0, lives.syzbot(), "[syzbot] A crash", body)

    def serve(self, request):
        if request.url_path.startswith("/assets/"):
            content = self.files.get(request.url_path)
            return (200, {}, content) if content else NOT_FOUND
        answer = super().serve(request)
        if answer[:2] == (200, HTML):
            return 200, HTML, f"{answer[2]}<table>{''.join(self.rows)}</table>"
        return answer
