"""Replies of any shape and size, slow streams, and TLS."""

import contextlib
import json
import random
import select
import socket
import ssl
import subprocess
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from support.driver import drive
from support.models import PROVIDERS, Call, Raw, StandIn, Turn, Usage

TURN = Turn("Some text.", "Hm.", [Call("grep", Text="a"), Call("grep")], Usage(9, 2, 1))
ODD_VALUES = [None, True, -1, 1e300, "", " ", "x", [], [None], {}, {"type": "text"}]


def places(value):
    keys = value if isinstance(value, dict) else range(len(value)) if type(value) is list else []
    for key in keys:
        yield value, key
        yield from places(value[key])


def mutate(value, chance):
    container, key = chance.choice(list(places(value)))
    if chance.random() < 0.3:
        del container[key]
    else:
        container[key] = chance.choice(ODD_VALUES)


@pytest.mark.parametrize("provider", PROVIDERS)
def test_replies_with_a_field_missing_or_of_another_type(provider):
    chance, lock = random.Random(1), threading.Lock()

    def script(conversation):
        if conversation.step:
            return "Done."
        with lock:
            reply = model.wire.reply(TURN, model.requests[0])
            if chance.random() < 0.5:
                mutate(reply, chance)
                return Raw(reply)
            texts = [text.partition("data: ")[2] for text in model.wire.events(reply)]
            events = [json.loads(text) for text in texts if text.startswith("{")]
            mutate(events, chance)
            return Raw("".join(f"data: {json.dumps(event)}\n\n" for event in events))

    with StandIn(script, provider) as model:
        outcomes = drive("Hi.", model, model, copies=400, settings={"attempts": 1})
        # What was spoilt on the way here cannot be mended on the way back.
        rejections, model.rejections = model.rejections, []

    assert len(outcomes) == 800 and len(rejections) < 150
    assert all(outcome.get("code") == "failed" or "usage" in outcome for outcome in outcomes)
    assert sum(outcome.get("text") == "Done." for outcome in outcomes) > 200


def test_a_stream_of_very_many_pieces():
    piece = 'data: {"choices":[{"delta":{"content":"%s"}}]}\n\n' % ("x" * 200)
    end = 'data: {"choices":[{"delta":{},"finish_reason":"stop"}]}\n\n'
    with StandIn([Raw(piece * 40_000 + end), Raw(f": {'x' * 999}\n" * 70_000)]) as model:
        [long], [endless] = drive("Hi.", model), drive("Hi.", model)
    assert long["text"] == "x" * 8_000_000
    assert "larger than 64 MiB" in endless["error"]


@contextlib.contextmanager
def serving(**methods):
    handler = type("Handler", (BaseHTTPRequestHandler,), methods)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


@pytest.mark.parametrize("whole", [True, False])
def test_a_stream_that_goes_on_with_pings(whole):
    def post(self):
        self.send_response(200)
        self.end_headers()
        if whole:
            choice = {"delta": {"content": "Hello."}, "finish_reason": "stop"}
            self.wfile.write(f"data: {json.dumps({'choices': [choice]})}\n\n".encode())
            self.wfile.write(b"data: [DONE]\n\n")
        with contextlib.suppress(ConnectionError):
            while True:
                self.wfile.write(b": ping\n\n")
                time.sleep(0.05)

    with serving(do_POST=post) as url:
        settings = {"attempts": 1, "silence": 600 if whole else 0.3}
        [outcome] = drive("Hi.", {"ask": f"openai-chat:m@{url}"}, settings=settings)
    assert outcome["text"] == "Hello." if whole else "stalled" in outcome["error"]


def test_https_through_a_proxy(tmp_path):
    """The made-up name is never looked up: the proxy tunnels to the stand-in whatever is asked."""
    pem = tmp_path / "server.pem"
    options = "-x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=model.invalid"
    subprocess.run(["openssl", "req", *options.split(), "-keyout", pem, "-out", pem], check=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(pem)
    model, tunnels = StandIn(["One.", "Two."], key="sk-0123456789"), []
    model.socket = tls.wrap_socket(model.socket, server_side=True, do_handshake_on_connect=False)

    def connect(self):
        tunnels.append((self.path, str(self.headers)))
        self.send_response(200)
        self.end_headers()
        with socket.create_connection(("127.0.0.1", model.server_port)) as far:
            other = {far: self.connection, self.connection: far}
            with contextlib.suppress(ConnectionError):
                while data := (end := select.select(list(other), [], [])[0][0]).recv(65536):
                    other[end].sendall(data)

    ask = {"ask": "openai-chat:m@https://model.invalid"}
    with model, serving(do_CONNECT=connect) as proxy:
        env = {"HTTPS_PROXY": proxy, "OPENAI_API_KEY": model.key}
        trusted = drive("Hi.", ask, ask, env=env | {"SSL_CERT_FILE": str(pem)})
        [distrusted] = drive("Hi.", ask, env=env)

    assert [turn["text"] for turn in trusted] == ["One.", "Two."]
    assert "certificate" in distrusted["error"]
    assert [target for target, _ in tunnels] == ["model.invalid:443"] * 2
    assert model.key not in str(tunnels)
