"""What goes to each provider and what is made of its replies."""

import json
import threading

import pytest
from support.driver import GREP, drive
from support.models import PROVIDERS, Call, Raw, StandIn, Status, Turn, Usage, embedding

every_provider = pytest.mark.parametrize("provider", PROVIDERS)
FOUND = {"results": {"Output": 'mm/slub.c:10: "kfree"\n'}}
SEARCH = Turn(
    "Let me look, naïvely 🐧.", "Where is it?", [Call("grep", Text="kfree"), Call("grep")]
)


def sse(*events):
    lines = [event if isinstance(event, str) else json.dumps(event) for event in events]
    return Raw("".join(f"data: {line}\n\n" for line in lines))


def chunk(finish=None, **delta):
    return {"choices": [{"delta": delta, "finish_reason": finish}]}


def completion(**message):
    return Raw({"choices": [{"message": message, "finish_reason": "stop"}]})


def calls_of(turn):
    return [Call(call["name"], call["args"]) for call in turn["calls"]]


@every_provider
@pytest.mark.parametrize("client_streams, server_streams", [(1, 1), (1, 0), (0, 1)])
def test_a_conversation(provider, client_streams, server_streams):
    usage = Usage(input=900, output=20, thinking=30, cached=500)
    with StandIn([SEARCH, Turn("Done.", usage=usage)], provider, stream=server_streams) as model:
        answers = [FOUND, {"error": "no Text"}]
        first, last = drive(
            "Find it.", model, answers, model, settings={"stream": bool(client_streams)}
        )

    assert (first["text"], first["thoughts"]) == (SEARCH.text, SEARCH.thoughts)
    assert calls_of(first) == SEARCH.calls
    assert (last["text"], last["stop"], last["usage"]) == ("Done.", "done", vars(usage))
    seen = model.conversations[1]
    assert (seen.model, seen.instruction, seen.prompt) == ("stand-in", "Be brief.", "Find it.")
    assert seen.tools == {"grep": GREP["parameters"]}
    assert (seen.messages[1].text, seen.messages[1].calls) == (SEARCH.text, SEARCH.calls)
    assert seen.answers == [FOUND["results"], {"error": "no Text"}]
    assert model.requests[0].streamed == (client_streams and server_streams)
    assert model.connections == 1


@pytest.mark.parametrize(
    "provider, sent_back",
    [
        ("openai-chat", lambda body, raw: body["messages"][2] == raw),
        ("openai", lambda body, raw: body["input"][1:5] == raw),
        ("anthropic", lambda body, raw: body["messages"][1]["content"] == raw["content"]),
        ("gemini", lambda body, raw: body["contents"][1] == raw),
    ],
)
def test_a_turn_goes_back_as_it_came(provider, sent_back):
    with StandIn([SEARCH, "Done."], provider) as model:
        first, _ = drive("Find it.", model, [FOUND, FOUND], model)
    assert SEARCH.thoughts in json.dumps(first["raw"])
    assert sent_back(model.requests[1].body, first["raw"])


@every_provider
def test_odd_turns_leave_the_history_valid(provider):
    turns = [
        Turn(),
        Turn(" \n"),
        Turn(thoughts="Hm."),
        Turn(thoughts="Hm, so", stop="length"),
        Turn("No.", stop="refused"),
        Turn(calls=[Call("functions.grep"), Call("grep", Text="b")], ids=False),
        Turn("Unanswered.", "Hm.", [Call("grep")]),
        "Done.",
    ]
    with StandIn(turns, provider) as model:
        steps = ["One.", "Two.", model, model, "", model, "A.", "B.", model, [], model, model]
        outcomes = drive(*steps, [FOUND], "Hurry.", model, "Never mind.", model)

    stops = ["done", "done", "done", "length", "refused", "done", "done", "done"]
    assert [turn["stop"] for turn in outcomes] == stops
    assert "No." in outcomes[4]["refusal"]
    assert len({call["id"] for call in outcomes[5]["calls"]} - {""}) == 2
    assert model.conversations[0].prompt == "One.\n\nTwo."
    assert model.conversations[6].answers == [FOUND["results"], {"error": "this call was not made"}]
    assert model.conversations[6].last.text == "Hurry."


@pytest.mark.parametrize("provider", ["openai-chat", "openai", "anthropic"])
def test_unreadable_arguments(provider):
    wrong = ['{"Text": "kfr', "[1]", '{"a":' * 200 + "1" + "}" * 200]
    bad = Turn(calls=[Call("grep", text) for text in wrong])
    cut = Turn(calls=[Call("grep", '{"Text": "kfr')], stop="length")
    with StandIn([bad, cut, "Done."], provider) as model:
        first, second, last = drive("Go.", model, model, model)
    assert [call["args"] for call in first["calls"]] == [{}] * 3
    for call, cause in zip(first["calls"], ["bad JSON", "JSON object", "deep"], strict=True):
        assert cause in call["fault"]
    assert second["stop"] == "length" and second["calls"][0]["fault"]
    assert last["text"] == "Done."


def test_any_model_can_carry_on_from_any_other():
    def search(_):
        return SEARCH

    with (
        StandIn(search, "openai-chat") as chat,
        StandIn(search, "openai") as openai,
        StandIn(search, "anthropic") as anthropic,
        StandIn(search, "gemini") as gemini,
    ):
        models = [chat, openai, anthropic, gemini]
        siblings = [{"ask": model.spec.replace("stand-in", "other")} for model in models]
        order = models + siblings + models
        outcomes = drive("Go.", *[step for model in order for step in (model, [FOUND, FOUND])])

    assert [turn.get("text") for turn in outcomes] == [SEARCH.text] * 12
    for model in models:
        turns = model.conversations[-1].messages[1::2]
        assert len(turns) >= 8
        assert all((turn.text, turn.calls) == (SEARCH.text, SEARCH.calls) for turn in turns)


@every_provider
@pytest.mark.parametrize("tools", [[], [{"name": "now", "parameters": {"type": "object"}}]])
def test_bare_requests(provider, tools):
    with StandIn(["Hello."], provider) as model:
        assert drive("Hi.", model, instruction="", tools=tools)[0]["text"] == "Hello."
    assert list(model.conversations[0].tools) == [tool["name"] for tool in tools]


@pytest.mark.parametrize(
    "provider, expected",
    [
        ("openai-chat", ['"max_tokens":77', '"reasoning_effort":"high"']),
        ("openai", ['"max_output_tokens":77', '"effort":"high"']),
        ("anthropic", ['"max_tokens":77', '{"effort":"high"}', '"cache_control"']),
        ("gemini", ['"maxOutputTokens":77', '"thinkingLevel":"HIGH"']),
    ],
)
def test_settings(provider, expected):
    with StandIn(["Hello."], provider) as model:
        drive("Hi.", model, settings={"max_output_tokens": 77, "effort": "High"})
    assert [part for part in expected if part.encode() not in model.requests[0].data] == []


@pytest.mark.parametrize(
    "provider, complaint, field",
    [
        ("openai-chat", "Unknown field stream_options", b"stream_options"),
        ("openai-chat", "Use 'max_completion_tokens' instead", b'"max_tokens"'),
        ("openai", "Unsupported parameter: 'reasoning.summary'", b"summary"),
        ("anthropic", "adaptive thinking is not supported on this model", b"adaptive"),
        ("anthropic", "cache_control: Extra inputs are not permitted", b"cache_control"),
        ("gemini", "Thinking is not supported by this model.", b"includeThoughts"),
    ],
)
def test_what_an_older_server_refuses_is_left_out(provider, complaint, field):
    refusal = Status(400, complaint)
    settings = {"max_output_tokens": 77, "effort": "low", "attempts": 1}
    with StandIn([refusal, "Hello.", refusal], provider) as model:
        first, second = drive("Hi.", model, model, settings=settings)
    assert [field in request.data for request in model.requests] == [True, False, False]
    assert first["text"] == "Hello." and complaint in second["error"]


def test_cache_writes_are_part_of_the_input():
    usage = Usage(input=900, output=5, cached=500, cache_write=300)
    with StandIn([Turn("Hello.", usage=usage)], "anthropic") as model:
        assert drive("Hi.", model)[0]["usage"] == vars(usage)


def test_unknown_fields_survive_a_stream():
    call = {"id": "x", "function": {"name": "grep", "arguments": "{}"}}
    call["extra_content"] = {"google": {"thought_signature": "QUJD"}}
    stream = sse(
        chunk(role="assistant", reasoning="a", channel="final", details=[1]),
        chunk(role="assistant", reasoning="a", channel="final", details=[2], content=None),
        chunk(tool_calls=[call]),
        chunk("stop"),
    )
    with StandIn([stream, "Done."]) as model:
        assert drive("Hi.", model, [FOUND], model)[0]["thoughts"] == "aa"
    assert model.requests[1].body["messages"][2] == {
        "role": "assistant",
        "content": None,
        "reasoning": "aa",
        "channel": "final",
        "details": [1, 2],
        "tool_calls": [call | {"type": "function"}],
    }


def piece(index=None, id=None, **function):
    return chunk(tool_calls=[{"index": index, "id": id, "function": function}])


A, B = '{"Text":"a"}', '{"Text":"b"}'
TWO_CALLS = {
    "one index": [piece(0, "x", name="grep", arguments=A), piece(0, "y", name="grep", arguments=B)],
    "no index or id": [piece(name="grep", arguments=A), piece(name="grep", arguments=B)],
    "one id": [piece(0, "x", name="grep", arguments=A), piece(1, "x", name="grep", arguments=B)],
    "objects": [piece(n, name="grep", arguments=json.loads(text)) for n, text in enumerate([A, B])],
    "interleaved": [
        piece(0, "x", name="gr"),
        piece(1, "y", name="grep", arguments=B[:5]),
        piece(0, "", name="ep", arguments=A),
        piece(1, "y", name="grep", arguments=B[5:]),
    ],
}


@pytest.mark.parametrize("quirk", TWO_CALLS)
def test_local_servers_ways_to_stream_calls(quirk):
    with StandIn([sse(*TWO_CALLS[quirk], chunk("stop"), "[DONE]"), "Done."]) as model:
        first, _ = drive("Hi.", model, [FOUND, FOUND], model)
    assert calls_of(first) == [Call("grep", Text="a"), Call("grep", Text="b")]


def test_local_servers_ways_to_give_text():
    unusable = b"\\u0000 \\ud83d \xff \\\\u0000 \\ud83d\\udc27"
    script = [
        completion(content="<think>\nHm.\n</think>\n\nYes.", tool_calls=[]),
        completion(content=[{"type": "text", "text": "Y"}, {"type": "text", "text": "es."}]),
        Raw(b'{"choices":[{"message":{"content":"%s"}}]}' % unusable),
    ]
    with StandIn(script) as model:
        tagged, listed, mended = drive("Hi.", model, model, model)
    assert (tagged["thoughts"], tagged["text"], listed["text"]) == ("Hm.", "Yes.", "Yes.")
    assert mended["text"] == "\ufffd \ufffd \ufffd \\u0000 🐧"


def test_geminis_empty_replies():
    script = [
        Raw({"candidates": [{"finishReason": "MALFORMED_FUNCTION_CALL"}]}),
        sse({"candidates": [{"finishReason": "MAX_TOKENS"}]}),
        sse({"promptFeedback": {"blockReason": "PROHIBITED_CONTENT"}}),
        Raw([{"candidates": [{"content": {"parts": [{"text": "A"}]}, "finishReason": "NEW"}]}]),
    ]
    with StandIn(script, "gemini") as model:
        cut, blocked, last = drive("Hi.", model, model, model)
    assert (cut["stop"], blocked["stop"], last["stop"]) == ("length", "refused", "done")
    assert (blocked["refusal"], last["text"]) == ("PROHIBITED_CONTENT", "A")


def test_a_filters_error_is_a_refusal():
    filtered = Raw({"error": {"code": "content_filter", "message": "Filtered."}}, 400)
    with StandIn([filtered, "Done."]) as model:
        refused, last = drive("Hi.", model, model)
    assert (refused["stop"], refused["refusal"], last["text"]) == ("refused", "Filtered.", "Done.")


@pytest.mark.parametrize("provider", ["openai-chat", "gemini"])
def test_embeddings(provider):
    texts = [f"use after free {n}" for n in range(300)] + [""]
    with StandIn([], provider) as model:
        vectors, none = drive(*({"embed": model.spec, "texts": some} for some in (texts, [])))
    assert vectors == [embedding(text) for text in texts] and none == []
    assert 1 < len(model.requests) < 5


def test_many_chats_at_once():
    together = threading.Barrier(200, timeout=100)

    def script(_):
        together.wait()
        return "Hello."

    with StandIn(script) as model:
        outcomes = drive("Hi.", model, model, copies=200)
    assert [turn["text"] for turn in outcomes] == ["Hello."] * 400
    assert model.connections == 200
