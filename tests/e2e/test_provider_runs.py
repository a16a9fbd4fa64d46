"""Whole runs on each provider, with faults on the way."""

import pytest
from support.models import (
    PROVIDERS,
    Call,
    Cut,
    Malformed,
    QuotaSpent,
    RateLimit,
    StandIn,
    Status,
    StreamError,
    Turn,
)

pytestmark = pytest.mark.parametrize("provider", PROVIDERS)
FLOW = """
name: explain
description: Say what a file is for.
outputs: [Answer]
steps:
  - agent: explainer
    model: core
    instruction: You explain kernel code.
    prompt: What is a.c for?
    tools: [read-file]
    results:
      Answer: {type: string, doc: One sentence}
"""
KEY = "sk-0123456789abcdef"
KEYS = dict.fromkeys(["OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GEMINI_API_KEY"], KEY)
READ = Turn(thoughts="First read it.", calls=[Call("read-file", File="a.c")])
ANSWER = Turn(thoughts="Now I know.", calls=[Call("set-results", Answer="Nothing.")])


@pytest.fixture
def run(kflow, repo, tmp_path):
    repo.commit({"a.c": "int marker;\n"})
    (tmp_path / "explain.yaml").write_text(FLOW)
    kflow.configure("requests: {backoff: 0.001, attempts: 6}")
    kflow.env |= KEYS
    arguments = ["run", "explain.yaml", "--json", "--src", repo.path]
    return lambda model, **options: kflow(*arguments, "--model", model.spec, **options)


def test_a_run_outlasts_faults_and_a_spent_quota(kflow, run, provider):
    faults = [
        RateLimit(0.001),
        Status(503, f"No room for {KEY}"),
        Cut(),
        Malformed(),
        StreamError(),
    ]
    with StandIn([*faults, READ, QuotaSpent(), *faults, ANSWER], provider, key=KEY) as model:
        paused = run(model, status=3)
        resumed = kflow("resume", "last", "--json")

    assert "quota is spent" in paused.stderr and "Nothing." in resumed.stdout
    # What came out of the journal made the very request that the first process had made.
    assert model.requests[-1].data == model.requests[len(faults) + 1].data
    assert "int marker;" in str(model.conversations[-1].answers)
    stored = b"".join(path.read_bytes() for path in kflow.home.rglob("*") if path.is_file())
    assert KEY not in paused.stderr + resumed.stderr and KEY.encode() not in stored


def test_a_wrong_key_is_said_once(run, provider):
    with StandIn([], provider, key="another") as model:
        failed = run(model, status=1)
    assert failed.stderr.count("refuses the key in") == 1 and len(model.requests) == 1
