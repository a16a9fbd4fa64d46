"""What real embeddings add to recall, on the public bugs. Run with -s for the figures."""

import subprocess
import sys
from pathlib import Path

import pytest
from support.llama import CACHE, HUB_ENV
from support.suspects import files_of, later_bugs, recall, score


@pytest.fixture
def spec():
    python = CACHE / "onnx" / "bin" / "python"
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", CACHE / "onnx"], check=True)
    subprocess.run(
        [python, "-m", "pip", "install", "-q", "onnxruntime", "tokenizers<1"], check=True
    )
    command = [python, Path(__file__).with_name("minilm.py"), CACHE / "minilm.db"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=HUB_ENV) as server:
        try:
            yield f"openai-chat:minilm@http://127.0.0.1:{int(server.stdout.readline())}/v1"
        finally:
            server.kill()


def test_the_gain_from_vectors(kflow, shared, spec):
    bugs, source = later_bugs(shared), shared / "data/bugs.jsonl.gz"
    kflow.run("ingest", "--sources", source, "--model", f"embed={spec}", timeout=3600)
    without = recall(kflow, bugs)
    score("terms", bugs, files_of(without))

    kflow.configure(f"models: {{embed: '{spec}'}}")
    answers = recall(kflow, bugs)
    first, five = score("terms and vectors", bugs, files_of(answers))
    # docs/figures.md has the figure. This leaves room for another processor's rounding.
    assert first >= 0.58 and five >= 0.81 and answers != without
    assert not any("Vectors" in note for answer in answers for note in answer["Notes"])
