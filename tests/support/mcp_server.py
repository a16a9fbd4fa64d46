"""An MCP server that keeps strictly to one era, and misbehaves on request.

Its argument is "new" or "old"; or "deaf" or "brittle" for an old one that ignores, or dies of, a
request before the handshake; or "slow" for a new one that takes seconds to start. It logs what it
hears to heard.jsonl, and lists tools.json in place of its own tools if that exists.
"""

import json
import os
import sys
import time

MANNER = sys.argv[1]
IS_NEW = MANNER in ("new", "slow")
PREFIX = "io.modelcontextprotocol/"
TOOLS = [
    {
        "name": "text.count",
        "description": "Counts words.",
        "inputSchema": {
            "type": "object",
            "properties": {"the-text": {"type": "string", "minLength": 1}},
            "required": ["the-text"],
        },
        "outputSchema": {"type": "object", "properties": {"word-count": {"type": "integer"}}},
        "annotations": {"readOnlyHint": True},
    },
    {"name": "act", "inputSchema": {"type": "object", "properties": {"how": {"type": "string"}}}},
    {"name": "return", "inputSchema": {"type": "object"}},
]


class Refusal(Exception):
    pass


def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def hear():
    line = sys.stdin.readline()
    if not line:
        sys.exit()
    with open("heard.jsonl", "a") as log:
        log.write(line)
    return json.loads(line)


def data(**fields):
    return {"content": [], "structuredContent": fields}


def act(how, params):
    match how:
        case "die":
            sys.exit(f"out of luck with {os.environ.get('ITS_TOKEN')}")
        case "hang":
            return None
        case "babble":
            print("la la la\n" * 1000, flush=True)
        case "garble":
            print('{"jsonrpc": "2.0", "id": ', flush=True)
        case "flood":
            while True:
                sys.stdout.write("x" * 65536)
        case "refuse":
            raise Refusal(-32602, "no such way")
        case "ask":
            answers = {}
            for method in ("ping", "roots/list", "sampling/createMessage"):
                send(id=method, method=method)
                answers[method] = hear()
            return data(**answers)
        case "report":
            news = {"progressToken": params["_meta"]["progressToken"], "progress": 1}
            send(method="notifications/progress", params=news | {"message": "half\x1bway"})
            return data()
        case "defer" if "requestState" not in params:
            return {"resultType": "input_required", "requestState": "kept"}
        case "spawn":
            child = os.fork()
            if not child:
                time.sleep(300)
                os._exit(0)
            return data(pid=os.getpid(), child=child)
        case _:
            return data(pid=os.getpid(), env=dict(os.environ), state=params.get("requestState"))
    return None


def call(params):
    arguments = params["arguments"]
    if params["name"] == "text.count":
        count = len(arguments["the-text"].split())
        text = [{"type": "text", "text": f"{count} words"}]
        return {"content": text, "structuredContent": {"word-count": count, "more": 1}}
    return act(arguments.get("how"), params) if params["name"] == "act" else arguments


def list_page(params):
    tools = TOOLS
    if os.path.exists("tools.json"):
        with open("tools.json") as file:
            tools = json.load(file)
    start = int(params.get("cursor", 0))
    more = {"nextCursor": str(start + 2)} if start + 2 < len(tools) else {}
    return {"tools": tools[start : start + 2], **more}


def answer(method, params, is_initialized):
    meta = params.get("_meta", {})
    if IS_NEW:
        if method == "initialize":
            raise Refusal(-32601, "there is no handshake")
        if not {PREFIX + "protocolVersion", PREFIX + "clientCapabilities"} <= set(meta):
            raise Refusal(-32602, "_meta is incomplete")
        if method == "server/discover":
            return {"supportedVersions": ["2026-07-28"], "capabilities": {"tools": {}}}
    elif method == "initialize":
        return {"protocolVersion": "2024-11-05", "capabilities": {"tools": {}}}
    elif not is_initialized:
        if MANNER == "deaf":
            return None
        if MANNER == "brittle":
            sys.exit("not initialized")
        raise Refusal(-32601, "not initialized")
    return list_page(params) if method == "tools/list" else call(params)


def main():
    print("A banner, where none should be", flush=True)
    time.sleep(4 if MANNER == "slow" else 0)
    is_initialized = False
    while True:
        message = hear()
        is_initialized |= message["method"] == "notifications/initialized"
        if "id" not in message:
            continue
        try:
            result = answer(message["method"], message["params"], is_initialized)
        except Refusal as refusal:
            send(id=message["id"], error={"code": refusal.args[0], "message": refusal.args[1]})
            continue
        if result is not None:
            send(id=message["id"], result=({"resultType": "complete"} if IS_NEW else {}) | result)


if __name__ == "__main__":
    main()
