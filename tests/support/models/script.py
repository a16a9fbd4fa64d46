"""What a script sees and what it can answer, in no provider's terms."""

from dataclasses import dataclass, field


class Call:
    """Call("grepper", Expression="x"), or Call("grepper", {...}).

    Arguments given as a string are sent as they are, where the wire has them as text.
    """

    def __init__(self, name, args=None, /, **fields):
        self.name = name
        self.args = fields if args is None else args

    def __eq__(self, other):
        return isinstance(other, Call) and vars(self) == vars(other)

    def __repr__(self):
        return f"Call({self.name!r}, {self.args!r})"


@dataclass
class Usage:
    """As kflow counts: `input` includes the cache's share, and `output` leaves out `thinking`."""

    input: int = 0
    output: int = 0
    thinking: int = 0
    cached: int = 0
    cache_write: int = 0


@dataclass
class Turn:
    text: str = ""
    thoughts: str = ""
    calls: list = field(default_factory=list)
    usage: Usage = None  # by default, a token for every four bytes
    stop: str = "done"  # or "length" or "refused", whose reason is the text
    ids: bool = True  # whether calls have ids, where a server may leave them out


@dataclass
class Message:
    role: str  # "user" with text, "model" with text and calls, or "tool" with answers
    text: str = ""
    calls: list = field(default_factory=list)
    answers: list = field(default_factory=list)  # each a tool's results, or {"error": TEXT}


@dataclass
class Conversation:
    model: str
    instruction: str
    messages: list
    tools: dict  # each offered tool's schema, by name

    @property
    def prompt(self):
        """The first user message."""
        return self.messages[0].text

    @property
    def last(self):
        return self.messages[-1]

    @property
    def step(self):
        """How many turns the model has had."""
        return sum(message.role == "model" for message in self.messages)

    @property
    def answers(self):
        """The answers to the calls of the model's last turn."""
        for message in reversed(self.messages):
            if message.role != "user":
                return message.answers
        return []


def by_step(items):
    return lambda conversation: items[conversation.step]


@dataclass
class Status:
    """An error in the provider's own form."""

    code: int
    message: str = "Something went wrong."
    headers: dict = field(default_factory=dict)


@dataclass
class RateLimit:
    """A 429 that names a delay, in the provider's own way."""

    seconds: float = 0.01


class QuotaSpent:
    """A 429 that will not clear today."""


class Overflow:
    """The history is too long."""


@dataclass
class Cut:
    """The reply ends before its stop reason: with the connection, or as if it were whole."""

    cleanly: bool = False


@dataclass
class Stall:
    """Silence until the client gives up: from the start, or halfway through the reply."""

    midway: bool = False


class Malformed:
    """A reply, or one event of a stream, that is not JSON."""


class StreamError:
    """Overload, reported after status 200."""


class Hangup:
    """The connection closes with no response."""


@dataclass
class Raw:
    """Exactly this response. A body that is neither bytes nor a string is sent as JSON."""

    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)
