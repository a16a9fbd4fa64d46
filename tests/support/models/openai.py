"""OpenAI's Responses, with nothing stored."""

from support.models.openai_chat import TOOL_NAME, OpenAIWire
from support.models.script import Call, Conversation, Message
from support.models.wire import (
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


class Responses(OpenAIWire):
    def parse(self, request):
        body = request.body
        require(request.path == "/v1/responses", f"Invalid URL {request.path}", 404)
        only(
            body, "model instructions input reasoning max_output_tokens store stream tools include"
        )
        require(body.get("store") is False, "This stand-in stores nothing")

        tools = {}
        for tool in body.get("tools", []):
            only(tool, "type name description parameters strict")
            check_tool(tool["name"], TOOL_NAME, tool["parameters"])
            tools[tool["name"]] = tool["parameters"]
        self.check_reasoning(body["input"], body["model"])
        messages = self.parse_history(body["input"])
        return Conversation(body["model"], body.get("instructions", ""), messages, tools)

    def check_reasoning(self, items, model):
        for before, item, after in zip([{}, *items], items, [*items[1:], {}], strict=False):
            if item.get("type") == "reasoning":
                require("encrypted_content" in item, f"Item {item['id']} not found", 404)
                sound = item["encrypted_content"] == sign(model, item["id"])
                require(sound, "The encrypted content could not be verified")
                require("id" in after, "'reasoning' lacks its required following item")
            elif item.get("id", "").endswith("_reasoned"):
                require(before.get("type") == "reasoning", "lacks its required 'reasoning' item")

    def parse_history(self, items):
        messages, unanswered = [], []
        for item in items:
            kind = item.get("type", "message")
            if kind == "function_call_output":
                require(item["call_id"] in unanswered, "No tool call found for this output")
                unanswered.remove(item["call_id"])
                add_answer(messages, parse_arguments(item["output"]))
            elif item.get("role") == "user":
                require(not unanswered, f"No tool output found for {unanswered}")
                messages.append(Message("user", text_of(item["content"])))
            else:
                if messages[-1].role != "model":
                    messages.append(Message("model"))
                if kind == "function_call":
                    check_tool(item["name"], TOOL_NAME, {"type": "object"})
                    require(0 < len(item["call_id"]) <= 64, "Invalid 'call_id'")
                    unanswered.append(item["call_id"])
                    messages[-1].calls.append(
                        Call(item["name"], parse_arguments(item["arguments"]))
                    )
                elif kind == "message":
                    require(item["content"], "'content' is empty")
                    messages[-1].text += text_of(item["content"])
        require(not unanswered and messages[-1].role != "model", "The last turn is the model's")
        return messages

    def reply(self, turn, request):
        items = []
        if turn.text or turn.stop == "refused":
            part = {"type": "output_text", "text": turn.text, "annotations": []}
            if turn.stop == "refused":
                part = {"type": "refusal", "refusal": turn.text or "I cannot help with that."}
            phase = "commentary" if turn.calls else "final_answer"
            items.append(
                {"type": "message", "role": "assistant", "content": [part], "phase": phase}
            )
        for call in turn.calls:
            item = {"type": "function_call", "name": call.name, "arguments": arguments_text(call)}
            items.append(item | ({"call_id": f"call_{next(self.serial)}"} if turn.ids else {}))
        for item in items:
            item |= {"id": f"item_{next(self.serial)}", "status": "completed"}
        if turn.thoughts:
            if items:
                items[0]["id"] += "_reasoned"
            name = f"rs_{next(self.serial)}"
            summary = [{"type": "summary_text", "text": turn.thoughts}]
            reasoning = {"type": "reasoning", "id": name, "summary": summary}
            items.insert(0, reasoning | {"encrypted_content": sign(request.body["model"], name)})

        cut = turn.stop == "length"
        return {
            "object": "response",
            "status": "incomplete" if cut else "completed",
            "error": None,
            "incomplete_details": {"reason": "max_output_tokens"} if cut else None,
            "output": items,
            "usage": self.usage(turn.usage, "input_tokens", "output_tokens"),
        }

    def events(self, reply):
        opened = {"status": "in_progress", "output": [], "error": None}
        events = [{"type": "response.created", "response": opened}]
        for index, item in enumerate(reply["output"]):
            at = {"output_index": index}
            partial = {"type": item["type"], "id": item["id"]}
            name = "function_call_arguments" if "arguments" in item else "output_text"
            events.append({"type": "response.output_item.added", "item": partial} | at)
            for piece in pieces(item.get("arguments") or text_of(item.get("content"))):
                events.append({"type": f"response.{name}.delta", "delta": piece} | at)
            events.append({"type": "response.output_item.done", "item": item} | at)
        events.append({"type": f"response.{reply['status']}", "response": reply})
        return [event(data, named=True) for data in events]

    def stream_error(self):
        error = {"code": "server_error", "message": "The server is overloaded."}
        response = {"status": "failed", "output": [], "error": error}
        return event({"type": "response.failed", "response": response}, named=True)
