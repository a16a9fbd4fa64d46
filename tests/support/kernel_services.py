"""Stand-ins for syzbot, lore, patchwork and cgit on loopback. They refuse what the real ones do."""

import gzip
import hashlib
import json
import re
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from support.lives import mbox

HTML = {"Content-Type": "text/html"}
NOT_FOUND = 404, HTML, "<html>Not found</html>"
CHALLENGE = 200, HTML, "<!doctype html><title>Making sure you're not a bot!</title>"


def header(mail, name):
    found = re.search(rf"(?m)^{name}: (.*)", mail.partition("\n\n")[0])
    return found[1] if found else ""


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def answer(self):
        service, url = self.server.service, urlsplit(self.path)
        self.url_path, self.query = url.path, dict(parse_qsl(url.query))
        status, headers, body = service.refuse(self) or service.serve(self)
        service.log.append((status, self.path))
        body = body.encode() if isinstance(body, str) else body
        self.send_response(status)
        for item in (headers | {"Content-Length": len(body)}).items():
            self.send_header(*item)
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST = answer


class Service:
    def __init__(self):
        self.log = []
        self.faults = []  # Answers to give first, one for each request. None serves as usual.
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.server.service = self
        self.url = f"http://127.0.0.1:{self.server.server_port}"

    def __enter__(self):
        threading.Thread(target=self.server.serve_forever, args=[0.005]).start()
        return self

    def __exit__(self, *_):
        self.server.shutdown()
        self.server.server_close()

    def refuse(self, _):
        return self.faults.pop(0) if self.faults else None


class BehindAnubis(Service):
    def refuse(self, request):
        agent = request.headers.get("User-Agent", "")
        if "Mozilla" in agent:
            return CHALLENGE
        if not re.match(r"(?!curl|libcurl|python|wget)[\w-]+/\d", agent, re.I):
            return 403, HTML, "<html>Forbidden</html>"
        return super().refuse(request)


class Lore(BehindAnubis):
    def __init__(self, mails=()):
        super().__init__()
        self.mails = list(mails)

    def serve(self, request):
        if "q" in request.query:
            if request.command != "POST" or request.query.get("x") != "m":
                return 200, HTML, "<html>Search results</html>"
            phrase = re.fullmatch(r's:"([^"]*)"', request.query["q"])[1]
            return self.pack([mail for mail in self.mails if phrase in header(mail, "Subject")])
        found = re.fullmatch(r"/(?!r/)[^/]+/([^/]+)/(.*)", request.url_path)
        if not found:
            return NOT_FOUND
        if found[2] != "t.mbox.gz":
            return 200, HTML, "<html>A mail</html>"
        wanted = f"<{unquote(found[1])}>"
        roots = {self.root(mail) for mail in self.mails if header(mail, "Message-ID") == wanted}
        return self.pack([mail for mail in self.mails if self.root(mail) in roots])

    @staticmethod
    def root(mail):
        return (header(mail, "References") or header(mail, "Message-ID")).split()[0]

    @staticmethod
    def pack(mails):
        packed = gzip.compress(mbox(mails).encode())
        return (200, {"Content-Type": "application/gzip"}, packed) if mails else NOT_FOUND


class Cgit(BehindAnubis):
    def __init__(self):
        super().__init__()
        self.patches = {}  # By tree and hash.

    def serve(self, request):
        tree, _, page = request.url_path.strip("/").rpartition(".git/")
        patch = self.patches.get((tree, request.query.get("id")))
        if not patch:
            return NOT_FOUND
        if page != "patch":
            return 200, HTML, "<html>A commit</html>"
        return 200, {"Content-Type": "text/plain"}, patch + "-- \ncgit 1.2.3\n\n"


class Syzbot(Service):
    def __init__(self):
        super().__init__()
        self.bugs, self.texts = {}, {}  # By extid, and by x.
        self.rate, self.times = None, []  # So many requests in so many seconds.

    def refuse(self, request):
        if self.rate:
            count, seconds = self.rate
            self.times = [then for then in self.times if time.monotonic() - then < seconds]
            if len(self.times) >= count:
                return 429, {}, f"Allowed rate is {count} requests per {seconds} seconds."
            self.times.append(time.monotonic())
        return super().refuse(request)

    def serve(self, request):
        query = request.query
        if request.url_path == "/text":
            text = self.texts.get(query.get("x")) if "tag" in query else None
            return (200, {}, text) if text else NOT_FOUND
        if request.url_path == "/upstream/fixed":
            entries = [
                {"title": bug["title"], "link": f"/bug?extid={extid}"}
                | {"fix-commits": bug.get("fix-commits")}
                for extid, bug in self.bugs.items()
            ]
            page = {"version": 1, "Bugs": entries or None}
        elif not (page := self.bugs.get(query.get("extid"))):
            return 500, HTML, "<html>Failed to get the bug</html>"
        if query.get("json") != "1":
            return 200, HTML, "<!doctype html><title>syzbot</title>"
        if "gzip" not in request.headers.get("Accept-Encoding", ""):
            return 500, HTML, "<html>The response is too large</html>"
        text = json.dumps(page).replace("&", "\\u0026")
        return 200, {"Content-Encoding": "gzip"}, gzip.compress(text.encode())


class Patchwork(Service):
    PAGE_LIMIT = 2

    def __init__(self):
        super().__init__()
        self.patches = []  # Each is a mail and its replies.

    def describe(self, number):
        mail = self.patches[number][0]
        return {
            "id": number,
            "name": re.sub(r"\[PATCH\] |PATCH ", "", header(mail, "Subject")),
            "msgid": header(mail, "Message-ID"),
            "commit_ref": None,
            "mbox": f"{self.url}/patch/{number}/mbox/",
            "comments": f"{self.url}/api/1.2/patches/{number}/comments/",
        }

    @staticmethod
    def comment(mail):
        name, _, address = header(mail, "From").rstrip(">").partition(" <")
        return {
            "msgid": header(mail, "Message-ID"),
            "date": "2024-02-01T12:00:00",
            "subject": header(mail, "Subject"),
            "submitter": {"name": name, "email": address},
            "content": mail.partition("\n\n")[2],
            "headers": {"In-Reply-To": header(mail, "In-Reply-To")},
        }

    def page(self, request, items):
        number = int(request.query.get("page", 1))
        size = min(int(request.query.get("per_page", 30)), self.PAGE_LIMIT)
        link = f"{self.url}{request.url_path}?{urlencode(request.query | {'page': number + 1})}"
        more = {"Link": f'<{link}>; rel="next"'} if number * size < len(items) else {}
        return 200, more, json.dumps(items[(number - 1) * size : number * size])

    def serve(self, request):
        if found := re.fullmatch(r"/patch/(\d+)/mbox/", request.url_path):
            mail = self.patches[int(found[1])][0]
            return 200, {}, f"From patchwork Mon Jan  1 00:00:00 2024\nX-Patchwork-Id: 1\n{mail}"
        if found := re.fullmatch(r"/api/1.2/patches/(\d+)/comments/", request.url_path):
            return self.page(request, [*map(self.comment, self.patches[int(found[1])][1:])])
        if request.url_path != "/api/1.2/patches/":
            return NOT_FOUND
        words, msgid = request.query.get("q", "").split(), request.query.get("msgid")
        patches = [
            patch
            for patch in map(self.describe, range(len(self.patches)))
            if all(word in patch["name"] for word in words)
            and (not msgid or patch["msgid"] == f"<{msgid}>")
        ]
        return self.page(request, patches)


class FileHost(Service):
    """Serves one file, through a redirect, in ranges of at most `most` bytes if that is set."""

    content, most = b"", None

    def serve(self, request):
        if request.url_path != "/blob":
            return 302, {"Location": "/blob"}, ""
        tag = {"ETag": f'"{hashlib.sha1(self.content).hexdigest()}"'}
        wanted = re.fullmatch(r"bytes=(\d+)-(\d+)", request.headers.get("Range", ""))
        if not self.most or not wanted:
            return 200, tag, self.content
        start = int(wanted[1])
        piece = self.content[start : int(wanted[2]) + 1][: self.most]
        if not piece:
            return 416, {}, ""
        place = f"bytes {start}-{start + len(piece) - 1}/{len(self.content)}"
        return 206, tag | {"Content-Range": place}, piece
