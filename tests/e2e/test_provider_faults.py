"""Servers that fail, keys, addresses and proxies."""

import json
import socket
import time
from email.utils import formatdate

import pytest
from support.driver import drive
from support.models import (
    PROVIDERS,
    Call,
    Cut,
    Hangup,
    Malformed,
    Overflow,
    QuotaSpent,
    RateLimit,
    Raw,
    Stall,
    StandIn,
    Status,
    StreamError,
    Turn,
)

every_provider = pytest.mark.parametrize("provider", PROVIDERS)
KEY = "sk-0123456789abcdef"
VARIABLES = {
    "openai-chat": "OPENAI_API_KEY",
    "openai": "OPENAI_API_KEY",
    "anthropic": "ANTHROPIC_API_KEY",
    "gemini": "GEMINI_API_KEY",
}
PASSING = [
    (RateLimit(0.001), "paused", "HTTP 429"),
    (Status(500), "failed", "HTTP 500: Something went wrong."),
    (Status(529), "failed", "HTTP 529"),
    (Raw("<html>Bad gateway</html>", 502), "failed", "HTTP 502"),
    (Cut(), "failed", "the connection broke"),
    (Cut(cleanly=True), "failed", "cut off|malformed JSON"),
    (Malformed(), "failed", "malformed JSON"),
    (StreamError(), "failed", "overloaded"),
    (Raw(""), "failed", "empty"),
    (Raw("{}"), "failed", "holds no"),
    (Raw("<!doctype html>"), "failed", "check the base URL"),
]


@every_provider
@pytest.mark.parametrize("stream", [True, False])
def test_faults_that_pass_and_faults_that_stay(provider, stream):
    script = [item for fault, _, _ in PASSING for item in (fault, "Fine.", fault, fault)]
    with StandIn([Hangup(), *script[1:]], provider) as model:
        steps = [model] * 2 * len(PASSING)
        outcomes = drive("Hi.", *steps, settings={"attempts": 2, "stream": stream})

    assert [turn["text"] for turn in outcomes[::2]] == ["Fine."] * len(PASSING)
    for failure, (_, code, causes) in zip(outcomes[1::2], PASSING, strict=True):
        assert failure["code"] == code
        assert any(cause.lower() in failure["error"].lower() for cause in causes.split("|"))
        assert failure["error"].startswith(model.spec) and "2 attempts" in failure["error"]
    assert sum("trying again" in line for line in outcomes.progress) == len(steps)


@every_provider
@pytest.mark.parametrize("midway", [False, True])
def test_stalls(provider, midway):
    with StandIn(lambda _: Stall(midway), provider) as model:
        [failure] = drive("Hi.", model, settings={"attempts": 2, "silence": 0.02})
    assert failure["code"] == "failed"
    assert "silent for 0.02 s" in failure["error"] and "2 attempts" in failure["error"]


@every_provider
def test_faults_that_no_retry_mends(provider):
    faults = [
        (QuotaSpent(), "paused", "quota is spent"),
        (Status(402), "paused", "quota is spent"),
        (RateLimit(7200), "paused", "wait 120 minutes"),
        (Overflow(), "overflow", "context"),
        (Status(413), "overflow", "context"),
        (Status(400, "Bad\x1b[2J\nrequest"), "failed", r"Bad\x1b[2J request"),
        (Status(404), "failed", "check the model's name"),
        (Status(500, headers={"x-should-retry": "false"}), "failed", "HTTP 500"),
        (Status(307, headers={"Location": "/elsewhere"}), "failed", "redirects are not followed"),
    ]
    with StandIn([fault for fault, _, _ in faults], provider) as model:
        outcomes = drive("Hi.", *[model] * len(faults))
    for failure, (_, code, cause) in zip(outcomes, faults, strict=True):
        assert failure["code"] == code and cause in failure["error"]
    assert len(model.requests) == len(faults)


@pytest.mark.parametrize(
    "fault, requests",
    [
        (Status(503), 8),
        (Status(500, "Failed to parse tool call arguments as JSON"), 5),
        (Status(500, "tools param requires --jinja flag"), 1),
        (Raw({"error": {"code": 500, "type": "exceed_context_size_error"}}, 500), 1),
    ],
)
def test_how_often_a_server_is_asked(fault, requests):
    with StandIn(lambda _: fault) as model:
        assert "error" in drive("Hi.", model, settings={"backoff": 0})[0]
    assert len(model.requests) == requests


@every_provider
def test_the_servers_delay_is_kept(provider):
    with StandIn([RateLimit(0.05), "Fine."], provider) as model:
        assert drive("Hi.", model, settings={"backoff": 9999})[0]["text"] == "Fine."
    assert model.requests[1].time - model.requests[0].time >= 0.05


def test_a_delay_given_as_a_date():
    later = {"Retry-After": formatdate(time.time() + 86400, usegmt=True)}
    with StandIn([Status(503, headers=later)]) as model:
        assert drive("Hi.", model)[0]["code"] == "paused"


def test_a_dead_server():
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        spec = f"openai-chat:m@http://127.0.0.1:{deaf.getsockname()[1]}"
        outcomes = drive("Hi.", {"ask": spec})
    assert outcomes[0]["error"].startswith(f"{spec}: cannot reach the server")
    assert "3 attempts" in outcomes[0]["error"] and not outcomes.progress


@pytest.mark.parametrize("fault", [Stall(), Stall(midway=True), RateLimit(500)])
def test_cancelling(fault):
    with StandIn(lambda _: fault) as model:
        outcomes = drive("Hi.", model, copies=5, cancel_after=0.05)
    assert [outcome["code"] for outcome in outcomes] == ["cancelled"] * 5


@every_provider
def test_keys(provider):
    variable = VARIABLES[provider]
    with StandIn(["Fine."], provider, key=KEY) as model:
        [missing] = drive("Hi.", model)
        [wrong] = drive("Hi.", model, env={variable: "sk-mistaken-key"})
        [injected] = drive("Hi.", model, env={variable: f"{KEY}\r\nX-Evil: 1"})
        [right] = drive("Hi.", model, env={variable: f" {KEY}\r\n"})
    assert f"set {variable}" in missing["error"]
    assert variable in wrong["error"] and "mistaken" not in wrong["error"]
    assert injected["code"] == "input" and KEY not in injected["error"]
    assert right["text"] == "Fine." and len(model.requests) == 3


@every_provider
def test_an_echoed_key_goes_no_further(provider):
    echo = Turn(f"It is {KEY}.", KEY, [Call("grep", {"Text": KEY, KEY: 1})])
    script = [Status(500, f"Bad {KEY}"), Raw(f"{{{KEY}"), echo]
    with StandIn(script, provider) as model:
        outcomes = drive("Hi.", model, env={VARIABLES[provider]: KEY})
    assert outcomes[0]["text"] == "It is [key]." and len(outcomes.progress) >= 2
    assert KEY not in json.dumps([outcomes, outcomes.progress])


def test_credentials_in_the_url():
    with StandIn([Status(400, "hunter22 and s3cr3t")]) as model:
        spec = model.spec.replace("://", "://me:hunter22@") + "?api-version=1&key=s3cr3t"
        [failure] = drive("Hi.", {"ask": spec})
    assert failure["error"] == f"{model.spec}: HTTP 400: [key] and [key]"
    assert model.requests[0].query == "api-version=1&key=s3cr3t"
    assert model.requests[0].headers["authorization"].startswith("Basic ")


@every_provider
def test_base_urls(provider):
    with StandIn(lambda conversation: conversation.model, provider) as model:
        urls = [model.origin, model.origin + "/", model.url + "/"]
        outcomes = drive("Hi.", *({"ask": f"{provider}:q:7b@q4@{url}"} for url in urls))
    assert [turn["text"] for turn in outcomes] == ["q:7b@q4"] * 3


@pytest.mark.parametrize("variable", ["http_proxy", "HTTP_PROXY", "ALL_PROXY"])
def test_proxies(variable):
    """A stand-in serves as the proxy too, so the made-up name is never looked up."""
    with StandIn(["By proxy."]) as proxy, StandIn(["Direct."]) as local:
        remote = {"ask": "openai-chat:m@http://model.invalid/v1"}
        outcomes = drive("Hi.", remote, local, env={variable: proxy.origin})
    assert [turn["text"] for turn in outcomes] == ["By proxy.", "Direct."]
    assert proxy.requests[0].headers["host"] == "model.invalid"
