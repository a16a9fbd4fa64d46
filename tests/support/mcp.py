"""The bare wire of MCP, for tests of both of kflow's sides."""

import json
import sys
from pathlib import Path

STATELESS = "2026-07-28"
VERSION_KEY = "io.modelcontextprotocol/protocolVersion"
META = {VERSION_KEY: STATELESS, "io.modelcontextprotocol/clientCapabilities": {}}


class Client:
    """Talks to `kflow mcp`. Leaving the `with` block closes its input and checks its status."""

    def __init__(self, kflow, *options, version=STATELESS, status=0):
        self.process = kflow.start("mcp", *options, errors="surrogateescape")
        self.meta = META if version == STATELESS else {}
        self.status = status
        self.last_id = 0
        self.unread = []
        if version not in (STATELESS, None):
            hello = {"name": "tests", "version": "1"}
            self.greeting = self.ask(
                "initialize", protocolVersion=version, capabilities={}, clientInfo=hello
            )["result"]
            self.notify("notifications/initialized")

    def __enter__(self):
        return self

    def __exit__(self, failure, *_):
        with self.process:
            try:
                if not failure:
                    self.process.stdin.close()
                    self.unread += map(json.loads, self.process.stdout)
                    assert self.process.wait(60) == self.status, self.process.stderr.read()
            finally:
                self.process.kill()

    def write(self, line):
        self.process.stdin.write(line + "\n")
        self.process.stdin.flush()

    def notify(self, method, **params):
        self.write(json.dumps({"jsonrpc": "2.0", "method": method, "params": params}))

    def send(self, method, /, _meta=None, **params):
        self.last_id += 1
        if self.meta or _meta:
            params["_meta"] = self.meta | (_meta or {})
        request = {"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params}
        self.write(json.dumps(request))
        return self.last_id

    def receive(self, wanted=lambda message: True):
        while not (found := [message for message in self.unread if wanted(message)]):
            line = self.process.stdout.readline()
            assert line, self.process.stderr.read()
            self.unread.append(json.loads(line))
        self.unread.remove(found[0])
        return found[0]

    def response(self, request_id):
        return self.receive(lambda message: message.get("id", "") == request_id)

    def ask(self, method, /, **params):
        return self.response(self.send(method, **params))

    def start_call(self, name, /, _meta=None, **arguments):
        return self.send("tools/call", name=name, arguments=arguments, _meta=_meta)

    def outcome(self, request_id):
        """A call's results, or {"error": TEXT}."""
        result = self.response(request_id)["result"]
        [content] = result["content"]
        if result["isError"]:
            return {"error": content["text"]}
        assert json.loads(content["text"]) == result["structuredContent"]
        return result["structuredContent"]

    def call(self, name, /, **arguments):
        return self.outcome(self.start_call(name, **arguments))

    def tools(self):
        return {tool["name"]: tool for tool in self.ask("tools/list")["result"]["tools"]}


def stand_in(manner="new", **settings):
    """The config entry of a server that mcp_server.py plays."""
    script = Path(__file__).with_name("mcp_server.py")
    return {"command": [sys.executable, "-IS", str(script), manner], **settings}


def configure_servers(kflow, **servers):
    kflow.configure(json.dumps({"mcp": servers}))
