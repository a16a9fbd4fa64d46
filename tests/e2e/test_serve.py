"""What `kflow serve` answers and refuses. long/test_viewer.py has the browser."""

import json
import subprocess
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlencode, urlsplit

import pytest
from support import KFLOW
from support.flows import write_flow
from support.serve import serving

FLOW = """
    steps:
      - {action: echo, with: {Text: attach}}
      - {action: echo, with: {Text: '</script><!-- Say "hi"'}}
"""


def ask(url, path, method="GET", host=None, **query):
    with closing(HTTPConnection(urlsplit(url).netloc)) as connection:
        headers = {} if host is None else {"Host": host}
        connection.request(method, f"{path}?{urlencode(query)}", headers=headers)
        response = connection.getresponse()
        response.body = response.read()
        return response


def api(url, what, **query):
    response = ask(url, f"/api/{what}", **query)
    assert response.status == 200, response.body
    return json.loads(response.body)


@pytest.fixture
def url(kflow):
    with serving(kflow) as url:
        yield url


def test_it_answers_only_reads_on_loopback_by_its_own_names(url):
    assert url.startswith("http://127.0.0.1:")
    for host in ("localhost", "LOCALHOST:9", "127.0.0.1:9", "[::1]:9"):
        assert ask(url, "/", host=host).status == 200
    for host in ("", "example.org", "localhost.example.org", "127.0.0.1.example.org:9", "[::1"):
        assert ask(url, "/", host=host).status == ask(url, "/api/runs", host=host).status == 403
    for method in ("POST", "PUT", "DELETE", "OPTIONS"):
        assert ask(url, "/api/runs", method).status == 405
    for path in ("/index.html", "/../data/trajectories.db", "/api/", "/api/span", "/%ff"):
        assert ask(url, path).status == 404

    policy = ask(url, "/", "HEAD").headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy
    assert "unsafe" not in policy


def test_it_serves_runs_spans_and_files(kflow, url):
    assert api(url, "runs")["runs"] == []
    kflow("run", write_flow(kflow, FLOW), "--id", "one")
    assert [run["id"] for run in api(url, "runs", text="say", status="finished")["runs"]] == ["one"]
    assert "mistake" in api(url, "runs", since="whenever")

    outline = api(url, "outline", run="last")
    assert [span["name"] for span in outline["spans"]] == ["flow", "echo", "echo"]
    assert "setup" not in outline["run"]
    assert api(url, "search", run="one", text='say "HI') == [2]
    assert api(url, "search", run="one", text="%") == []
    assert api(url, "search", run="one", text="log") == [1]

    (file,) = api(url, "span", run="one", seq=1)["files"]
    response = ask(url, "/api/file", run="one", blob=file["blob"])
    assert response.body == b"a\0log"
    assert response.headers["Content-Type"] == "text/plain; charset=utf-8"
    assert response.headers["X-Content-Type-Options"] == "nosniff"
    assert "sandbox" in response.headers["Content-Security-Policy"]

    assert ask(url, "/api/file", run="one", blob="other").status == 404
    assert ask(url, "/api/span", run="one", seq="x").status == 404
    assert b"there is no run 'two'" in ask(url, "/api/outline", run="two").body


def test_recorded_text_cannot_end_a_block_of_the_export(kflow):
    kflow("run", write_flow(kflow, FLOW))
    page = kflow("export", "last", "--format", "html").stdout
    assert "Say" in page and "<!--" not in page
    assert page.count("<script") == page.count("</script")


def test_a_port_that_cannot_be_had(kflow, url):
    assert "another --port" in kflow("serve", "--port", urlsplit(url).port, status=2).stderr
    for port in ("65536", "-1", "http"):
        assert "0 to 65535" in kflow("serve", f"--port={port}", status=2).stderr


def test_kflow_itself_does_not_load_the_server():
    assert "microhttpd" not in subprocess.check_output(["ldd", KFLOW], text=True)
