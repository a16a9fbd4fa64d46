"""The HTTP side of a stand-in, and its faults."""

import contextlib
import dataclasses
import json
import socket
import threading
import time
import traceback
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from support.models import script
from support.models.anthropic import Anthropic
from support.models.gemini import Gemini
from support.models.openai import Responses
from support.models.openai_chat import OpenAIChat
from support.models.script import Call, Raw, Turn, Usage
from support.models.wire import Rejected, require

WIRES = {"openai-chat": OpenAIChat, "openai": Responses, "anthropic": Anthropic, "gemini": Gemini}
PROVIDERS = list(WIRES)
SPOILT = Turn("This reply never arrives whole.", "Nor do its thoughts.")


@dataclasses.dataclass
class Request:
    path: str
    query: str
    headers: dict  # by their names in lower case
    data: bytes
    time: float
    body: dict = None
    streamed: bool = False


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    wbufsize = -1

    def log_message(self, *_):
        pass

    def handle(self):
        with self.server.lock:
            self.server.connections += 1
        with contextlib.suppress(OSError):
            super().handle()

    def finish(self):
        with contextlib.suppress(OSError):
            super().finish()

    def do_POST(self):
        size = int(self.headers["Content-Length"])
        url = urlsplit(self.path)
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(url.path, url.query, headers, self.rfile.read(size), time.monotonic())
        if len(request.data) < size:
            raise ConnectionResetError
        with self.server.counting():
            item = self.server.decide(request)
        self.send(item, request)

    def send(self, item, request):
        wire = self.server.wire
        match item:
            case Raw():
                self.send_whole(item)
            case Turn():
                self.send_chunks(self.chunks(item, request), request)
            case script.Status():
                self.send_whole(Raw(wire.error(item.code, item.message), item.code, item.headers))
            case script.RateLimit():
                self.send_whole(wire.rate_limit(item.seconds))
            case script.QuotaSpent():
                self.send_whole(wire.quota_spent())
            case script.Overflow():
                self.send_whole(wire.overflow())
            case script.Hangup():
                self.close_connection = True
            case script.Stall(midway=False):
                self.wait_for_hangup()
            case _:
                self.send_spoilt(item, request)

    def send_spoilt(self, fault, request):
        wire = self.server.wire
        chunks = self.chunks(SPOILT, request)
        half = chunks[: len(chunks) // 2]
        match fault:
            case script.Cut():
                self.send_chunks(half, request, end=fault.cleanly)
            case script.Stall():
                self.send_chunks(half, request, end=False)
                self.wait_for_hangup()
            case script.Malformed():
                self.send_chunks([*half, 'data: {"oops": \n\n', *chunks[len(half) :]], request)
            case script.StreamError() if request.streamed:
                self.send_chunks([*half, wire.stream_error()], request)
            case script.StreamError():
                self.send_whole(Raw(wire.error(503, "The server is overloaded.")))
            case _:
                raise TypeError(f"a script cannot answer with {fault!r}")

    def chunks(self, turn, request):
        if turn.usage is None:
            said = turn.text + "".join(map(repr, turn.calls))
            usage = Usage(len(request.data) // 4, len(said) // 4 + 1, len(turn.thoughts) // 4)
            turn = dataclasses.replace(turn, usage=usage)
        reply = self.server.wire.reply(turn, request)
        if request.streamed:
            return self.server.wire.events(reply)
        text = json.dumps(reply, indent=1)
        return [text[: len(text) // 2], text[len(text) // 2 :]]

    def send_head(self, status, headers):
        self.send_response_only(status)
        for name, value in ({"Content-Type": "application/json"} | headers).items():
            self.send_header(name, value)
        self.end_headers()

    def send_whole(self, raw):
        text = raw.body if isinstance(raw.body, str | bytes) else json.dumps(raw.body)
        data = text.encode() if isinstance(text, str) else text
        self.send_head(raw.status, {"Content-Length": len(data)} | raw.headers)
        self.wfile.write(data)

    def send_chunks(self, chunks, request, end=True):
        kind = {"Content-Type": "text/event-stream"} if request.streamed else {}
        self.send_head(200, {"Transfer-Encoding": "chunked"} | kind)
        for data in [*map(str.encode, chunks), *[b""] * end]:
            self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))
        self.close_connection = not end

    def wait_for_hangup(self):
        self.wfile.flush()
        self.rfile.read(1)
        self.close_connection = True


class StandIn(ThreadingHTTPServer):
    request_queue_size = 1024

    def __init__(
        self,
        script=(),
        provider="openai-chat",
        *,
        model="stand-in",
        latency=0,
        key=None,
        context=None,
        stream=True,
    ):
        super().__init__(("127.0.0.1", 0), Handler)
        self.script = script if callable(script) else list(script)
        self.provider, self.wire = provider, WIRES[provider]()
        self.latency, self.key, self.context, self.stream = latency, key, context, stream
        self.origin = f"http://127.0.0.1:{self.server_port}"
        self.url = self.origin + self.wire.version
        self.spec = f"{provider}:{model}@{self.url}"

        self.lock = threading.Lock()
        self.requests, self.conversations, self.rejections = [], [], []
        self.connections = self.at_once = self.most_at_once = 0

    def server_bind(self):
        """Binds without looking up the host's name."""
        self.socket.bind(self.server_address)
        self.server_port = self.socket.getsockname()[1]

    def accept_all(self):
        with contextlib.suppress(OSError):
            while True:
                self.process_request(*self.get_request())

    def __enter__(self):
        threading.Thread(target=self.accept_all, daemon=True).start()
        return self

    def __exit__(self, *_):
        self.socket.shutdown(socket.SHUT_RDWR)
        self.socket.close()
        assert not self.rejections, f"the {self.provider} stand-in: {self.rejections[0]}"

    @contextlib.contextmanager
    def counting(self):
        with self.lock:
            self.at_once += 1
            self.most_at_once = max(self.most_at_once, self.at_once)
        yield
        with self.lock:
            self.at_once -= 1

    def decide(self, request):
        """The turn or fault that answers a request."""
        self.requests.append(request)
        try:
            item = self.consult(request)
        except Exception as error:
            is_known = isinstance(error, Rejected)
            self.rejections.append(str(error) if is_known else traceback.format_exc())
            return script.Status(error.status if is_known else 400, f"Invalid request: {error}")
        time.sleep(max(0, request.time + self.latency - time.monotonic()))
        if isinstance(item, str):
            return Turn(item)
        return Turn(calls=[item]) if isinstance(item, Call) else item

    def consult(self, request):
        if self.key and self.wire.key(request) != self.key:
            return self.wire.wrong_key(self.wire.key(request))
        require(request.headers["content-type"] == "application/json", "Expected JSON", 415)
        request.body = json.loads(request.data)
        if vectors := self.wire.embed(request):
            return Raw(vectors)

        request.streamed = self.stream and self.wire.streams(request)
        conversation = self.wire.parse(request)
        if self.context and len(request.data) // 4 > self.context:
            return script.Overflow()
        self.conversations.append(conversation)
        if callable(self.script):
            return self.script(conversation)
        with self.lock:
            require(self.script, f"the script has run out at {conversation.last}")
            return self.script.pop(0)
