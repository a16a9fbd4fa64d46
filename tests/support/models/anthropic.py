"""Messages, as the models that bind thinking to its conversation check it."""

import hashlib
import json
import re

from support.models.script import Call, Conversation, Message, Raw
from support.models.wire import (
    Wire,
    add_answer,
    arguments_text,
    check_tool,
    event,
    only,
    parse_arguments,
    pieces,
    require,
    sign,
    text_of,
)

TOOL_NAME = r"[a-zA-Z0-9_-]{1,128}"
ERROR_TYPES = {
    400: "invalid_request_error",
    401: "authentication_error",
    404: "not_found_error",
    429: "rate_limit_error",
    529: "overloaded_error",
}
STOP_REASONS = {"done": "end_turn", "length": "max_tokens", "refused": "refusal"}


def blocks_of(content):
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def prefixes(body):
    """For each message, and then for the reply, a digest of all that comes before it."""
    digest = hashlib.sha256()
    head = blocks_of(body.get("system", [])) + body.get("tools", [])
    for blocks in (head, *(blocks_of(message["content"]) for message in body["messages"])):
        bare = [block | {"cache_control": None} for block in blocks]
        digest.update(json.dumps(bare, sort_keys=True).encode())
        yield body["model"] + digest.hexdigest()


class Anthropic(Wire):
    def key(self, request):
        return request.headers.get("x-api-key", "")

    def error(self, status, message):
        error = {"type": ERROR_TYPES.get(status, "api_error"), "message": message}
        return {"type": "error", "error": error, "request_id": "req_1"}

    def wrong_key(self, key):
        return Raw(self.error(401, "invalid x-api-key"), 401)

    def rate_limit(self, seconds):
        return Raw(self.error(429, "Slow down."), 429, {"retry-after-ms": seconds * 1000})

    def quota_spent(self):
        return Raw(self.error(429, "You have reached your tier's monthly limit."), 429)

    def overflow(self):
        return Raw(self.error(400, "prompt is too long: 1200000 tokens > 1000000 maximum"), 400)

    def stream_error(self):
        return event(self.error(529, "Overloaded"), named=True)

    def parse(self, request):
        body = request.body
        require(request.path == "/v1/messages", "Not found", 404)
        require("anthropic-version" in request.headers, "anthropic-version: header is required")
        require("authorization" not in request.headers or not self.key(request), "Two credentials")
        only(
            body,
            "model max_tokens messages system tools thinking output_config cache_control stream",
        )
        require(body.get("max_tokens", 0) > 0, "max_tokens: Field required")
        require(
            body.get("thinking", {}).get("type") in (None, "adaptive"), "thinking.type: refused"
        )
        require(request.data.count(b'"cache_control":') <= 4, "At most 4 blocks can be cached")

        tools = {}
        for tool in body.get("tools", []):
            only(tool, "name description input_schema strict cache_control")
            schema = tools[tool["name"]] = tool["input_schema"]
            check_tool(tool["name"], TOOL_NAME, schema)
            require(not {"oneOf", "anyOf", "allOf"} & set(schema), "No unions at the top level")
        return Conversation(body["model"], text_of(body.get("system")), self.history(body), tools)

    def history(self, body):
        messages, asked, seen = [], [], set()
        for sent, prefix in zip(body["messages"], prefixes(body), strict=False):
            blocks = blocks_of(sent["content"])
            require(blocks, "all messages must have non-empty content")
            for block in blocks:
                self.check_block(block, prefix, seen)
            results = [block for block in blocks if block["type"] == "tool_result"]
            require(results == blocks[: len(results)], "tool_result blocks must come first")
            answered = [result["tool_use_id"] for result in results]
            require(sorted(answered) == sorted(asked), "tool_use ids without tool_result blocks")
            uses = [block for block in blocks if block["type"] == "tool_use"]
            asked = [use["id"] for use in uses]

            for result in results:
                answer = parse_arguments(text_of(result["content"]))
                require(not result.get("is_error") or "error" in answer, "is_error without one")
                add_answer(messages, answer)
            if sent["role"] == "assistant":
                require(messages, "The first message must use the user role")
                require(blocks[-1]["type"] != "thinking", "The final block cannot be `thinking`")
                calls = [Call(use["name"], use["input"]) for use in uses]
                messages.append(Message("model", text_of(blocks), calls))
            elif text_of(blocks):
                messages.append(Message("user", text_of(blocks)))
        require(messages and messages[-1].role != "model", "This model does not support prefill")
        return messages

    def check_block(self, block, prefix, seen):
        if block["type"] == "text":
            require(block["text"].strip(), "text content blocks must contain non-whitespace text")
        elif block["type"] == "thinking":
            sound = block.get("signature") == sign(prefix, block["thinking"])
            require(sound, "Invalid signature: the block is bound to a different conversation")
        elif block["type"] == "tool_use":
            only(block, "type id name input caller cache_control")
            check_tool(block["name"], TOOL_NAME, {"type": "object"})
            require(isinstance(block["input"], dict), "tool_use.input: should be a dictionary")
            require(re.fullmatch(r"[\w-]+", block["id"]), "tool_use.id: should match pattern")
            require(block["id"] not in seen, "tool_use ids must be unique")
            seen.add(block["id"])

    def reply(self, turn, request):
        blocks, usage = [], turn.usage
        reply = {"type": "message", "role": "assistant", "model": request.body["model"]}
        if turn.thoughts:
            *_, prefix = prefixes(request.body)
            finished = turn.stop != "length" or turn.text or turn.calls
            signature = sign(prefix, turn.thoughts) if finished else ""
            blocks.append({"type": "thinking", "thinking": turn.thoughts, "signature": signature})
        if turn.stop == "refused":
            reply["stop_details"] = {
                "type": "refusal",
                "category": "cyber",
                "explanation": turn.text,
            }
        elif turn.text:
            blocks.append({"type": "text", "text": turn.text})
        for call in turn.calls:
            use = {"type": "tool_use", "id": f"toolu_{self.run}{next(self.serial)}"}
            blocks.append(use | {"name": call.name, "input": call.args})

        stop = "tool_use" if turn.calls and turn.stop == "done" else STOP_REASONS[turn.stop]
        counts = {
            "input_tokens": usage.input - usage.cached - usage.cache_write,
            "cache_read_input_tokens": usage.cached,
            "cache_creation_input_tokens": usage.cache_write,
            "output_tokens": usage.output + usage.thinking,
            "output_tokens_details": {"thinking_tokens": usage.thinking},
        }
        return reply | {"content": blocks, "stop_reason": stop, "usage": counts}

    def events(self, reply):
        usage = reply["usage"]
        opened = {"content": [], "stop_reason": None, "stop_details": None}
        opened["usage"] = usage | {"output_tokens": 1, "output_tokens_details": None}
        events = [{"type": "message_start", "message": reply | opened}, {"type": "ping"}]
        for index, block in enumerate(reply["content"]):
            events += [data | {"index": index} for data in self.block_events(block)]
        delta = {key: reply.get(key) for key in ("stop_reason", "stop_details")}
        totals = {key: value if "output" in key else None for key, value in usage.items()}
        events.append({"type": "message_delta", "delta": delta, "usage": totals})
        return [event(data, named=True) for data in (*events, {"type": "message_stop"})]

    def block_events(self, block):
        streamed = [key for key in ("text", "thinking", "signature") if key in block]
        opened = block | dict.fromkeys(streamed, "")
        texts = [(f"{key}_delta", key, block[key]) for key in streamed]
        if block["type"] == "tool_use":
            opened["input"] = {}
            text = arguments_text(Call("", block["input"])) if block["input"] else ""
            texts.append(("input_json_delta", "partial_json", text))

        yield {"type": "content_block_start", "content_block": opened}
        for kind, key, text in texts:
            for piece in [text] if key == "signature" else ["", *pieces(text)]:
                yield {"type": "content_block_delta", "delta": {"type": kind, key: piece}}
        yield {"type": "content_block_stop"}
