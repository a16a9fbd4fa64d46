"""generateContent, as Gemini 3 checks it."""

import json
import re
from urllib.parse import unquote

from support.models.script import Call, Conversation, Message, Raw
from support.models.wire import (
    Wire,
    check_tool,
    embedding,
    event,
    only,
    pieces,
    require,
    sign,
    text_of,
)

RPC = "type.googleapis.com/google.rpc."
STATUS_NAMES = {400: "INVALID_ARGUMENT", 404: "NOT_FOUND", 429: "RESOURCE_EXHAUSTED"}
FINISH_REASONS = {"done": "STOP", "length": "MAX_TOKENS", "refused": "SAFETY"}
QUOTA = "You exceeded your current quota, please check your plan and billing details."


def route(request):
    """The model and the method."""
    match = re.fullmatch(r"/v1beta/models/([^:]+):(\w+)", request.path)
    require(match, f"{request.path} is not found", 404)
    return unquote(match[1]), match[2]


def signature(model, part):
    data = {key: value for key, value in part.items() if key != "thoughtSignature"}
    return sign(model, json.dumps(data, sort_keys=True))


class Gemini(Wire):
    version = "/v1beta"

    def key(self, request):
        return request.headers.get("x-goog-api-key", "")

    def streams(self, request):
        return route(request)[1] == "streamGenerateContent"

    def error(self, status, message, *details):
        name = STATUS_NAMES.get(status, "UNAVAILABLE")
        return {"error": {"code": status, "message": message, "status": name, "details": details}}

    def wrong_key(self, key):
        detail = {"@type": RPC + "ErrorInfo", "reason": "API_KEY_INVALID"}
        return Raw(self.error(400, "API key not valid. Please pass a valid API key.", detail), 400)

    def quota_failure(self, period, seconds):
        violations = [{"quotaId": f"GenerateRequestsPer{period}PerProjectPerModel"}]
        failure = {"@type": RPC + "QuotaFailure", "violations": violations}
        delay = {"@type": RPC + "RetryInfo", "retryDelay": f"{seconds}s"}
        return Raw(self.error(429, QUOTA, failure, delay), 429)

    def rate_limit(self, seconds):
        return self.quota_failure("Minute", seconds)

    def quota_spent(self):
        return self.quota_failure("Day", 7)

    def overflow(self):
        message = "The input token count (1200000) exceeds the maximum number of tokens allowed."
        return Raw(self.error(400, message), 400)

    def stream_error(self):
        return json.dumps(self.error(503, "The model is overloaded."), indent=2)

    def embed(self, request):
        model, method = route(request)
        if method != "batchEmbedContents":
            return None
        requests = request.body["requests"]
        require(0 < len(requests) <= 100, "at most 100 requests can be in one batch")
        require(all(one["model"] == f"models/{model}" for one in requests), "model mismatch")
        texts = [text_of(one["content"]["parts"]) for one in requests]
        require(all(texts), "content contains an empty Part")
        return {"embeddings": [{"values": embedding(text)} for text in texts]}

    def parse(self, request):
        body = request.body
        model, method = route(request)
        require(method in ("generateContent", "streamGenerateContent"), "No such method", 404)
        require(method == "generateContent" or "alt=sse" in request.query, "Expected alt=sse")
        only(body, "contents systemInstruction tools toolConfig generationConfig safetySettings")
        config = body.get("generationConfig", {})
        only(config, "maxOutputTokens stopSequences thinkingConfig")
        level = config.get("thinkingConfig", {}).get("thinkingLevel", "LOW")
        require(level in ("MINIMAL", "LOW", "MEDIUM", "HIGH"), "Invalid value at 'thinking_level'")

        tools = {}
        for tool in body.get("tools", []):
            require(tool["functionDeclarations"], "A tool must have one initialized field")
            for declared in tool["functionDeclarations"]:
                only(declared, "name description parametersJsonSchema")
                schema = tools[declared["name"]] = declared["parametersJsonSchema"]
                check_tool(declared["name"], r"[A-Za-z_][\w.:-]{0,127}", schema)
        instruction = text_of(body.get("systemInstruction", {}).get("parts"))
        return Conversation(model, instruction, self.parse_history(body["contents"], model), tools)

    def parse_history(self, contents, model):
        messages, asked = [], []
        for content in contents:
            role, parts = content["role"], content.get("parts")
            require(role in ("user", "model") and parts, "contents.parts must not be empty")
            for part in parts:
                data = {"text", "functionCall", "functionResponse"} & set(part)
                require(
                    len(data) == 1, "required oneof field 'data' must have one initialized field"
                )
            answers = [part["functionResponse"] for part in parts if "functionResponse" in part]
            require(len(answers) == len(asked), "Check the number of function response parts")
            text = text_of([part for part in parts if not part.get("thought")])

            if answers:
                messages.append(
                    Message("tool", answers=list(map(self.parse_answer, answers, asked)))
                )
                asked = []
            elif role == "user":
                require(text, "Unable to submit request because it must have a text parameter")
                messages.append(Message("user", text))
            else:
                require(messages and messages[-1].role != "model", "A turn must follow the user's")
                self.check_signatures(parts, model)
                asked = [part["functionCall"] for part in parts if "functionCall" in part]
                calls = [Call(call["name"], call.get("args", {})) for call in asked]
                messages.append(Message("model", text, calls))
        require(messages and messages[-1].role != "model", "Requests must not end on a model turn")
        return messages

    def parse_answer(self, answer, call):
        same = (answer["name"], answer.get("id")) == (call["name"], call.get("id"))
        require(same, "A function response must have the name and id of its call")
        require(isinstance(answer["response"], dict), "'response' must be an object")
        return answer["response"].get("output", answer["response"])

    def check_signatures(self, parts, model):
        calls = [part for part in parts if "functionCall" in part]
        require(not calls or "thoughtSignature" in calls[0], "Call is missing a thought_signature")
        for part in parts:
            if "thoughtSignature" in part:
                sound = (signature(model, part), "skip_thought_signature_validator")
                require(part["thoughtSignature"] in sound, "Corrupted thought signature")

    def reply(self, turn, request):
        model = route(request)[0]
        parts = [{"text": turn.thoughts, "thought": True}] if turn.thoughts else []
        candidate = {"content": {"role": "model"}, "finishReason": FINISH_REASONS[turn.stop]}
        if turn.stop == "refused":
            candidate["finishMessage"] = turn.text
        elif turn.text:
            parts.append({"text": turn.text})

        signed = len(parts)
        for call in turn.calls:
            sent = {"name": call.name} | ({"args": call.args} if call.args else {})
            if turn.ids:
                sent["id"] = f"c{next(self.serial)}"
            parts.append({"functionCall": sent})
        if parts and not turn.calls and turn.stop == "done":
            parts.append({"text": ""})
        if signed < len(parts):
            parts[signed]["thoughtSignature"] = signature(model, parts[signed])
        if parts:
            candidate["content"]["parts"] = parts

        usage = {
            "promptTokenCount": turn.usage.input,
            "cachedContentTokenCount": turn.usage.cached,
            "candidatesTokenCount": turn.usage.output,
            "thoughtsTokenCount": turn.usage.thinking,
        }
        return {"candidates": [candidate], "usageMetadata": usage, "modelVersion": model}

    def events(self, reply):
        candidate = reply["candidates"][0]
        parts = []
        for part in candidate["content"].get("parts", []):
            parts += [part | {"text": piece} for piece in pieces(part.get("text", ""))] or [part]
        contents = [{"content": {"role": "model", "parts": [part]}} for part in parts]
        early = {"usageMetadata": {"promptTokenCount": 1}}
        chunks = [{"candidates": [content]} | early for content in contents[:-1]]
        chunks.append(reply | {"candidates": [candidate | (contents[-1] if contents else {})]})
        return [event(chunk).replace("\n\n", "\r\n\r\n") for chunk in chunks]
