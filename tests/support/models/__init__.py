"""Stand-ins for the model vendors, on loopback. They need the standard library alone.

A stand-in speaks one provider's wire format and refuses what the real service refuses. What the
"model" says comes from a script, which is the same for every provider:

    from support.models import Call, StandIn, Turn

    script = [
        Turn(thoughts="Let me look.", calls=[Call("grepper", Expression="kfree")]),
        Call("set-results", Answer="It frees memory."),  # short for a Turn with that call
        "Done.",  # short for a Turn with that text
    ]
    with StandIn(script, "gemini") as model:  # by default "openai-chat"; see PROVIDERS
        kflow.run("explain", "--model", model.spec)
    assert "mm/slub.c" in model.conversations[1].answers[0]["Output"]

A script is one of:

- a list, whose items answer the requests in the order in which they arrive;
- a function from a Conversation to such an item, for agents that run side by side or resume. It
  may be called from many threads at once, and may block;
- by_step(list), which answers by how many turns the conversation holds, and so keeps no state.

An item may be a fault instead of a turn: Status, RateLimit, QuotaSpent, Overflow, Cut, Stall,
Malformed, StreamError, Hangup or Raw. script.py describes these and Conversation.

StandIn() also takes `model` (its name), `latency` (seconds before each reply), `key` (the only one
accepted), `context` (in tokens, of four bytes each) and `stream=False` (always plain JSON). It
records `requests`, `conversations`, `connections` and `most_at_once`. Texts to embed get
`embedding(text)`, in which texts that share words lie close together.

Leaving the `with` block fails if a request was refused as invalid, or if the script ran out or
raised. To expect that, empty `model.rejections` first.

A scripted model proves the machinery. It says nothing of how well a real one does.
"""

from support.models.script import (
    Call,
    Conversation,
    Cut,
    Hangup,
    Malformed,
    Message,
    Overflow,
    QuotaSpent,
    RateLimit,
    Raw,
    Stall,
    Status,
    StreamError,
    Turn,
    Usage,
    by_step,
)
from support.models.server import PROVIDERS, StandIn
from support.models.wire import embedding

__all__ = [
    "PROVIDERS",
    "Call",
    "Conversation",
    "Cut",
    "Hangup",
    "Malformed",
    "Message",
    "Overflow",
    "QuotaSpent",
    "RateLimit",
    "Raw",
    "Stall",
    "StandIn",
    "Status",
    "StreamError",
    "Turn",
    "Usage",
    "by_step",
    "embedding",
]
