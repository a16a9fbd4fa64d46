"""What the wire formats share."""

import base64
import hashlib
import itertools
import json
import math
import re
import secrets
import zlib

from support.models.script import Message

DIMENSIONS = 64


class Rejected(Exception):
    """A request that the real service refuses."""

    def __init__(self, message, status=400):
        super().__init__(message)
        self.status = status


def require(condition, message, status=400):
    if not condition:
        raise Rejected(message, status)


def only(fields, allowed):
    unknown = set(fields) - set(allowed.split())
    require(not unknown, f"Unknown parameter: {sorted(unknown)}")


def check_tool(name, pattern, schema):
    require(re.fullmatch(pattern, name), f"Invalid tool name {name!r}")
    require(schema.get("type") == "object", f"The schema of {name} must be of type 'object'")


def sign(*parts):
    """A signature that needs no memory to check, and so outlives its server."""
    return base64.b64encode(hashlib.sha256(repr(parts).encode()).digest()[:18]).decode()


def pieces(text):
    """TEXT as a stream has it: in a few parts."""
    size = max(4, math.ceil(len(text) / 3))
    return [text[start : start + size] for start in range(0, len(text), size)]


def arguments_text(call):
    return call.args if isinstance(call.args, str) else json.dumps(call.args)


def parse_arguments(text):
    try:
        return json.loads(text)
    except (TypeError, ValueError):
        raise Rejected("invalid tool call arguments") from None


def text_of(content):
    """Content that is a string, a list of parts with text, or null."""
    if isinstance(content, list):
        return "".join(part.get("text", "") for part in content)
    return content or ""


def add_answer(messages, answer):
    if messages[-1].role != "tool":
        messages.append(Message("tool"))
    messages[-1].answers.append(answer)


def event(data, named=False):
    name = f"event: {data['type']}\n" if named else ""
    return f"{name}data: {json.dumps(data, ensure_ascii=False)}\n\n"


def embedding(text):
    vector = [0.0] * DIMENSIONS
    for word in re.findall(r"\w+", text.lower()) or [""]:
        vector[zlib.crc32(word.encode()) % DIMENSIONS] += 1
    length = math.hypot(*vector)
    return [round(value / length, 6) for value in vector]


class Wire:
    """A provider's format. Each also has these methods:

    key(request), parse(request) -> Conversation, reply(turn, request) -> JSON,
    events(reply) -> [str], error(status, message) -> JSON, and for the faults that vendors word
    in their own ways rate_limit(seconds), quota_spent(), overflow() and wrong_key(key) -> Raw.
    """

    version = "/v1"

    def __init__(self):
        self.serial = itertools.count(1)
        self.run = secrets.token_hex(4)  # keeps ids apart when a run resumes on a new server

    def streams(self, request):
        return request.body.get("stream", False)

    def embed(self, request):
        """The reply, if REQUEST asks for embeddings."""

    def stream_error(self):
        return event(self.error(503, "The server is overloaded."))
