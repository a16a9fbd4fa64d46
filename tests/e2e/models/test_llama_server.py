"""openai-chat against a real llama.cpp server. The model is tiny: this tests the wire, not wits."""

import math
from pathlib import Path

import pytest
from support.driver import drive
from support.llama import serve, weights

KEY = {"OPENAI_API_KEY": "sk-local-0123"}
FLOW = """
name: echo
description: Name what is searched for.
outputs: [Text]
steps:
  - agent: searcher
    model: core
    instruction: Be brief.
    prompt: Search for kfree.
    results:
      Text: {type: string, doc: What to search for}
"""


@pytest.fixture(scope="module")
def spec():
    options = f"--api-key {KEY['OPENAI_API_KEY']} --ctx-size 2048 --embeddings --pooling mean"
    template = Path(__file__).parent / "tools.jinja"
    with serve("--model", weights(), "--chat-template-file", template, *options.split()) as url:
        yield f"openai-chat:smol@{url}"


def chat(spec, *steps, stream=True, limit=40, instruction="", **plan):
    """Asks after each step."""
    asked = [part for step in steps for part in (step, {"ask": spec})]
    settings = {"stream": stream, "max_output_tokens": limit}
    return drive(*asked, settings=settings, env=KEY, instruction=instruction, **plan)


@pytest.mark.parametrize("stream", [True, False])
def test_a_conversation(spec, stream):
    questions = ["What is the capital of France?", "And of Italy?"]
    first, second = chat(spec, *questions, stream=stream, tools=[], instruction="Be brief.")
    assert "Paris" in first["text"] and "Rome" in second["text"] and second["stop"] == "done"
    assert second["usage"]["input"] > second["usage"]["cached"] > first["usage"]["output"] > 0


@pytest.mark.parametrize("stream", [True, False])
def test_a_call_and_its_answer(spec, stream):
    answers = [{"results": {"Output": "mm/slub.c"}}]
    first, second = chat(spec, "Search for kfree.", answers, stream=stream)
    [call] = first["calls"]
    assert (call["name"], call["args"]) == ("grep", {"Text": "kfree"})
    assert second["usage"]["input"] > first["usage"]["input"] + first["usage"]["output"]


def test_a_call_that_is_cut_off_does_not_spoil_the_history(spec):
    first, second = chat(spec, "Search for kfree.", [{"error": "cut off"}], limit=21)
    assert first["stop"] == "length" and first["calls"][0]["fault"]
    assert "error" not in second


def test_overflow(spec):
    assert chat(spec, "word " * 3000)[0]["code"] == "overflow"


def test_a_wrong_key(spec):
    [failure] = drive("Hi.", {"ask": spec}, env={"OPENAI_API_KEY": "mistaken"})
    assert "refuses the key in OPENAI_API_KEY" in failure["error"]


def test_embeddings(spec):
    texts = ["a use after free in the socket", "the socket is used after its free", "Paris, France"]
    [(bug, same, other)] = drive({"embed": spec, "texts": texts}, env=KEY)
    assert len(bug) == 576 and math.dist(bug, same) < math.dist(bug, other)


def test_a_flow(spec, kflow, tmp_path):
    (tmp_path / "echo.yaml").write_text(FLOW)
    kflow.configure(f"models: {{default: '{spec}'}}\nrequests: {{max_output_tokens: 60}}")
    assert kflow.run("echo.yaml", env=KEY, timeout=600) == {"Text": "kfree"}
    [turn] = [span for span in kflow.spans() if span["Type"] == "llm"]
    assert turn["InputTokens"] > turn["OutputTokens"] > 0
