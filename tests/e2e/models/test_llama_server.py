"""openai-chat against a real llama.cpp server. The model is tiny: this tests the wire, not wits."""

import contextlib
import math
import os
import shutil
import socket
import subprocess
import sys
import time
from http.client import HTTPConnection
from pathlib import Path

import pytest
from support import DEV_CACHE
from support.driver import drive

HERE = Path(__file__).parent
CACHE = DEV_CACHE / "models"
MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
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


def server_program():
    program = shutil.which("llama-server") or CACHE / "llama" / "bin" / "llama-server"
    if not os.path.exists(program):
        assert shutil.which("micromamba"), "put llama-server, or else micromamba, on the PATH"
        create = ["micromamba", "create", "-y", "-p", CACHE / "llama", "-c", "conda-forge"]
        subprocess.run([*create, "llama.cpp=*=cpu*"], check=True)
    return program


def weights():
    path = CACHE / f"{MODEL.split('/')[1]}.gguf"
    if not path.exists():
        python, partial = CACHE / "venv" / "bin" / "python", path.with_suffix(".partial")
        subprocess.run([sys.executable, "-m", "venv", CACHE / "venv"], check=True)
        subprocess.run([python, "-m", "pip", "install", "gguf", "huggingface_hub"], check=True)
        env = {"HF_HOME": str(CACHE / "hub"), **os.environ}
        subprocess.run([python, HERE / "convert.py", MODEL, partial], check=True, env=env)
        partial.rename(path)
    return path


def is_ready(port):
    connection = HTTPConnection("127.0.0.1", port)
    with contextlib.closing(connection), contextlib.suppress(ConnectionError):
        connection.request("GET", "/health")
        return connection.getresponse().status == 200


@pytest.fixture(scope="module")
def spec():
    command = [server_program(), "--model", weights(), "--chat-template-file", HERE / "tools.jinja"]
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    options = f"--host 127.0.0.1 --port {port} --api-key {KEY['OPENAI_API_KEY']} --ctx-size 2048"
    options += " --parallel 1 --threads 1 --temp 0 --embeddings --pooling mean"
    with subprocess.Popen(command + options.split()) as server:
        try:
            while not is_ready(port):
                assert server.poll() is None, "llama-server has ended"
                time.sleep(0.2)
            yield f"openai-chat:smol@http://127.0.0.1:{port}"
        finally:
            server.kill()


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
