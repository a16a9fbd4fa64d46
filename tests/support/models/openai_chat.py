"""Chat Completions, as strict as OpenAI and the local servers taken together."""

from support.models.script import Call, Conversation, Message, Raw
from support.models.wire import (
    Wire,
    add_answer,
    arguments_text,
    check_tool,
    embedding,
    event,
    only,
    parse_arguments,
    pieces,
    require,
    text_of,
)

TOOL_NAME = r"[A-Za-z0-9_-]{1,64}"


class OpenAIWire(Wire):
    """What OpenAI's two formats share."""

    def key(self, request):
        return request.headers.get("authorization", "").removeprefix("Bearer ")

    def error(self, status, message, code=None):
        kind = "server_error" if status >= 500 else "invalid_request_error"
        return {"error": {"message": message, "type": kind, "param": None, "code": code}}

    def wrong_key(self, key):
        return Raw(self.error(401, f"Incorrect API key provided: {key}.", "invalid_api_key"), 401)

    def rate_limit(self, seconds):
        body = self.error(429, "Rate limit reached.", "rate_limit_exceeded")
        return Raw(body, 429, {"Retry-After": seconds})

    def quota_spent(self):
        body = self.error(429, "You exceeded your current quota.")
        body["error"]["type"] = "insufficient_quota"
        return Raw(body, 429)

    def overflow(self):
        message = "This model's maximum context length is exceeded."
        return Raw(self.error(400, message, "context_length_exceeded"), 400)

    def embed(self, request):
        if request.path != "/v1/embeddings":
            return None
        only(request.body, "model input dimensions encoding_format")
        texts = request.body["input"]
        require(0 < len(texts) <= 2048 and all(texts), "'$.input' is invalid")
        require(sum(map(len, texts)) <= 4 * 300_000, "max 300000 tokens per request")
        data = [{"index": index, "embedding": embedding(text)} for index, text in enumerate(texts)]
        return {"data": data[::-1], "usage": {"prompt_tokens": len(texts)}}

    def usage(self, usage, input_name, output_name):
        return {
            input_name: usage.input,
            output_name: usage.output + usage.thinking,
            f"{input_name}_details": {
                "cached_tokens": usage.cached,
                "cache_write_tokens": usage.cache_write,
            },
            f"{output_name}_details": {"reasoning_tokens": usage.thinking},
        }


class OpenAIChat(OpenAIWire):
    def parse(self, request):
        body = request.body
        require(request.path == "/v1/chat/completions", f"Invalid URL {request.path}", 404)
        only(
            body,
            "model messages tools tool_choice parallel_tool_calls response_format stream "
            "stream_options reasoning_effort max_tokens max_completion_tokens prompt_cache_key",
        )
        require(body.get("stream") or "stream_options" not in body, "only allowed when streaming")
        require(body.get("tools") != [], "'tools' is an empty array")

        tools = {}
        for tool in body.get("tools", []):
            function = tool["function"]
            require(tool["type"] == "function", "Invalid tool type")
            check_tool(function["name"], TOOL_NAME, function["parameters"])
            require("properties" in function["parameters"], "object schema missing properties")
            tools[function["name"]] = function["parameters"]

        history = list(body["messages"])
        instruction = text_of(history.pop(0)["content"]) if history[0]["role"] == "system" else ""
        return Conversation(body["model"], instruction, self.parse_history(history), tools)

    def parse_history(self, history):
        messages, unanswered = [], []
        for sent in history:
            role, text = sent["role"], text_of(sent.get("content"))
            if role == "tool":
                require(sent["tool_call_id"] in unanswered, "'tool' must answer 'tool_calls'")
                unanswered.remove(sent["tool_call_id"])
                add_answer(messages, parse_arguments(text))
                continue
            require(not unanswered, f"tool_call_ids did not have response messages: {unanswered}")
            require(role in ("user", "assistant"), f"Unexpected role {role}")
            message = Message("user", text) if role == "user" else self.parse_turn(sent, text)
            before = messages[-1].role if messages else "model"
            require(message.role != before, "Conversation roles must alternate")
            messages.append(message)
            unanswered = [call["id"] for call in sent.get("tool_calls", [])]
            require(all(unanswered) and len(set(unanswered)) == len(unanswered), "Invalid call id")
        require(not unanswered and messages[-1].role != "model", "The last turn is the model's")
        return messages

    def parse_turn(self, sent, text):
        require(sent.get("tool_calls") != [], "'tool_calls' is an empty array")
        require(text or sent.get("tool_calls"), "Expected 'content' or 'tool_calls'")
        calls = []
        for call in sent.get("tool_calls", []):
            require(call["type"] == "function", "Invalid call type")
            check_tool(call["function"]["name"], TOOL_NAME, {"type": "object"})
            arguments = parse_arguments(call["function"]["arguments"])
            calls.append(Call(call["function"]["name"], arguments))
        return Message("model", text, calls)

    def reply(self, turn, request):
        message = {"role": "assistant", "content": turn.text or None}
        if turn.stop == "refused":
            message |= {"content": None, "refusal": turn.text or "I cannot help with that."}
        if turn.thoughts:
            message["reasoning_content"] = turn.thoughts
        for call in turn.calls:
            sent = {"id": f"call_{next(self.serial)}"} if turn.ids else {}
            function = {"name": call.name, "arguments": arguments_text(call)}
            message.setdefault("tool_calls", []).append(
                sent | {"type": "function", "function": function}
            )
        finish = "length" if turn.stop == "length" else "tool_calls" if turn.calls else "stop"
        reply = {"choices": [{"index": 0, "message": message, "finish_reason": finish}]}
        if not request.streamed or request.body.get("stream_options", {}).get("include_usage"):
            reply["usage"] = self.usage(turn.usage, "prompt_tokens", "completion_tokens")
        return reply

    def events(self, reply):
        choice = reply["choices"][0]
        message = choice["message"]
        deltas = [{"role": "assistant", "content": None}]
        for key in ("reasoning_content", "content", "refusal"):
            deltas += [{key: piece} for piece in pieces(message.get(key) or "")]
        for index, call in enumerate(message.get("tool_calls", [])):
            function = call["function"]
            parts = [call | {"function": function | {"arguments": ""}}]
            parts += [{"function": {"arguments": piece}} for piece in pieces(function["arguments"])]
            deltas += [{"tool_calls": [{"index": index} | part]} for part in parts]

        choices = [{"delta": delta, "finish_reason": None} for delta in deltas]
        choices.append({"delta": {}, "finish_reason": choice["finish_reason"]})
        chunks = [{"choices": [{"index": 0} | choice], "usage": None} for choice in choices]
        if "usage" in reply:
            chunks.append({"choices": [], "usage": reply["usage"]})
        return [": ping\n\n", *map(event, chunks), "data: [DONE]\n\n"]
