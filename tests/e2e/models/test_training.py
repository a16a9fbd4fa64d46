"""Trains a tiny advisor on the CPU, serves it and asks it. This proves the path, not the advice."""

import json
import subprocess
from pathlib import Path

from support import ROOT
from support.llama import HUB_ENV, MODEL, conda_prefix, convert, serve, weights
from support.revisions import bug_of, change, crash, remember, revised

NAMES = ["amber", "birch", "cedar", "delta", "ember", "flint", "grove", "heron", "ivory", "jade"]
TEMPLATE = Path(__file__).parent / "chatml-tools.jinja"


def python_with_torch():
    """From conda-forge, since PyPI's torch brings gigabytes of CUDA."""
    python = conda_prefix("torch", "python=3.11", "pip", "pytorch=2.13.0=cpu*") / "bin" / "python"
    wanted = ["peft==0.22.0", "transformers==5.27.1"]
    subprocess.run([python, "-m", "pip", "install", "-q", *wanted], check=True)
    return python


def test_from_mail_to_a_served_advisor(kflow, tmp_path):
    remember(kflow, *(revised(name, 10 * i) for i, name in enumerate(NAMES)))
    export = kflow.run("export-pairs", "--context-tokens", 150)
    assert (export["Train"], export["HeldOut"]) == (8, 2)

    adapter = tmp_path / "adapter"
    script = [python_with_torch(), ROOT / "plugins/training/train.py", export["Folder"], adapter]
    options = f"--base {MODEL} --epochs 3 --batch-size 1 --learning-rate 1e-3 --dtype float32"
    env = HUB_ENV | {"OMP_NUM_THREADS": "1"}
    subprocess.run([*script, *options.split(), "--chat-template", TEMPLATE], check=True, env=env)
    record = json.loads((adapter / "training.json").read_text())
    assert min(record["HeldOutLoss"]) < record["HeldOutLoss"][0] / 4
    ids = (adapter / "training-ids.txt").read_text().split()
    assert ids == sorted(map(bug_of, NAMES)) and record["IdCount"] == len(ids)

    convert(tmp_path / "adapter.gguf", adapter)
    (tmp_path / "report").write_text(crash("maple"))
    (tmp_path / "patch").write_text(change("fs/maple/read.c", "maple_read", "if (!data)"))
    kflow.configure("requests: {max_output_tokens: 500}")
    served = ["--lora", tmp_path / "adapter.gguf", "--ctx-size", "4096"]
    served += ["--model", weights(), "--chat-template-file", adapter / "chat_template.jinja"]
    with serve(*served) as url:
        inputs = ["--crash-report", "report", "--candidate-patch", "patch", "--context-tokens", 150]
        model = f"advisor=openai-chat:advisor@{url}"
        advice = kflow.run("advise", *inputs, "--model", model, timeout=1200)
    print(advice)
    # No prompt has these words: they can only come from the adapter.
    assert advice["RootCause"].startswith("The fix belongs in fs/maple/")
    assert "Add a Fixes tag" in advice["Pitfalls"]
