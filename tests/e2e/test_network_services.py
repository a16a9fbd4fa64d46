"""kflow_fetch(), kflow_http() and kflow_embed(), from a plugin in its worker."""

import contextlib
import gzip
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from support.models import StandIn, embedding
from support.plugins import SOURCES, install_plugin


class Site(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        self.send_response(201)
        self.send_header("X-Echo", self.headers["User-Agent"])
        self.end_headers()
        self.wfile.write(self.rfile.read(int(self.headers["Content-Length"])))

    def do_GET(self):
        packed = {"Content-Encoding": "gzip"}
        status, headers, body = {
            "/agent": (200, {}, self.headers["User-Agent"].encode()),
            "/packed": (200, packed, gzip.compress(b"text")),
            "/moved": (302, {"Location": "/packed"}, b"Moved."),
            "/circle": (302, {"Location": "/circle"}, b""),
            "/file": (302, {"Location": f"file://{__file__}"}, b""),
            "/short": (200, {"Content-Length": 99}, b"text"),
            "/endless": (200, {}, bytes(1 << 20)),
        }.get(self.path, (404, {}, b""))
        self.send_response(status)
        for header in headers.items():
            self.send_header(*header)
        self.end_headers()
        with contextlib.suppress(ConnectionError):
            for _ in range(300 if self.path == "/endless" else 1):
                self.wfile.write(body)


@pytest.fixture
def site(kflow):
    install_plugin(kflow, "net")
    with HTTPServer(("127.0.0.1", 0), Site) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture
def fetch(kflow, site):
    return lambda *urls: kflow.tools("net", [{"Url": url.format(site)} for url in urls])


def test_headers_and_posting(kflow, site):
    headers = [{"User-Agent": "mine/1"}, {"A": "b\r\nC: d"}, {"A: b": "c"}, {"A": 1}]
    calls = [{"Request": {"Url": site, "Post": "{}", "Headers": each}} for each in headers]
    sent, *refused = kflow.tools("net", calls)
    response, body = sent["Got"]
    assert (response["Status"], response["Headers"]["x-echo"], body) == (201, "mine/1", "{}")
    assert all("one line of text" in answer["error"] for answer in refused)


def test_fetching(fetch):
    agent, moved, missing = fetch("{}/agent", "{}/moved", "{}/missing")
    assert agent["Got"][1].startswith("kflow/")
    assert (moved["Got"], missing["Got"]) == ([200, "text"], [404, ""])


def test_what_cannot_be_fetched(fetch):
    causes = {
        f"file://{__file__}": "only http and https",
        "no-scheme": "only http and https",
        "{}/file": '"file"',
        "{}/circle": "redirects",
        "{}/short": "the connection broke",
        "{}/endless": "larger than 256 MiB",
    }
    for answer, cause in zip(fetch(*causes), causes.values(), strict=True):
        assert cause in answer["error"]


def test_embedding(kflow):
    install_plugin(kflow, "net")
    assert "models.embed" in kflow.tool("net", {"Texts": ["a"]})["error"]
    with StandIn() as model:
        kflow.configure(f"models: {{embed: '{model.spec}'}}")
        good, bad = kflow.tools("net", [{"Texts": ["a b", "c"]}, {"Texts": ["a", 1]}])
    assert good["Got"] == [embedding("a b"), embedding("c")]
    assert "list of strings" in bad["error"]


def test_the_need_must_be_declared(kflow):
    source = (SOURCES / "net.c").read_text()
    install_plugin(kflow, "net", source.replace("NEEDS_NETWORK", "NEEDS_NOTHING"))
    with StandIn() as model:
        kflow.configure(f"models: {{embed: '{model.spec}'}}")
        answers = kflow.tools("net", [{"Url": model.url}, {"Texts": ["a"]}])
    assert all("NETWORK" in answer["error"].upper() for answer in answers)
    assert model.connections == 0
