"""The agent loop, against scripted models."""

import threading
from datetime import datetime

import pytest
from support.flows import outline, write_flow
from support.models import Call, Overflow, StandIn, Status, Turn, Usage

COUNTER = """
    inputs: {Most: {type: int, default: 10}}
    outputs: [Count]
    steps:
      - agent: counter
        instruction: You count.
        prompt: Count to at most {{Most}}.
        tools: [echo, add, append]
        results: {Count: {type: int, doc: The count}}
        validate: round-down
"""
DONE = Call("set-results", Count=4)


@pytest.fixture
def converse(kflow, repo):
    """Runs a flow against a script, and returns the stand-in and the finished process."""
    repo.commit({"log": ""})

    def run(script, flow=COUNTER, status=0, **options):
        with StandIn(script, **options) as model:
            args = ["--src", repo, "--model", model.spec, "--json"]
            return model, kflow("run", write_flow(kflow, flow), *args, status=status)

    return run


def test_a_rehearsal_gives_the_first_request_with_no_model(converse, kflow):
    write_flow(kflow, COUNTER, "count")
    rehearsal = "{outputs: [Request], steps: [{flow: count.yaml, rehearse: counter}]}"
    request = kflow.run(write_flow(kflow, rehearsal, "outer"))["Request"]
    model, _ = converse([DONE])
    sent = model.requests[0].body
    assert [request["Instruction"], request["Prompt"]] == [m["content"] for m in sent["messages"]]
    assert request["Tools"] == [tool["function"] for tool in sent["tools"]]

    also_real = write_flow(kflow, rehearsal.replace("counter}", "counter}, flow: count.yaml"))
    assert "needs a model" in kflow("run", also_real, status=2).stderr
    mistaken = write_flow(kflow, rehearsal.replace("counter", "other"))
    assert "has no agent 'other'" in kflow("check", mistaken, status=2).stderr


def test_a_run_and_its_trajectory(converse, kflow):
    first = Turn(thoughts="Hm.", calls=[Call("add", A=1)], usage=Usage(100, 7, 30))
    model, done = converse([first, DONE])
    assert done.stdout == '{"Count":4}\n'
    assert model.conversations[0].prompt == "Count to at most 10."
    assert model.conversations[0].tools["set-results"]["required"] == ["Count"]
    assert model.conversations[1].answers == [{"Sum": 2}]
    assert model.connections == 1

    spans = kflow.spans()
    assert [span["Type"] for span in spans] == ["flow", "agent", "llm", "tool", "llm", "tool"]
    assert spans[1]["Model"] == "core" and spans[1]["Instruction"].startswith("You count.")
    assert [
        spans[2][key] for key in ("Thoughts", "InputTokens", "OutputTokens", "OutputThoughtsTokens")
    ] == ["Hm.", 100, 7, 30]


@pytest.mark.parametrize(
    ("turns", "words"),
    [
        ([Call("ecko")], "unknown tool 'ecko'; did you mean 'echo'"),
        ([Call("add", A="one", Z=1)], "A must be of type int"),
        ([Call("add")], "A is missing"),
        ([Call("add", '{"A": ')], "bad arguments"),
        ([Call("echo", Text="mistake")], "that is a mistake"),
        ([Call("echo", Text="crash")], "SIGABRT"),
        ([Call("set-results", Count="four")], "Count must be of type int"),
        ([Call("set-results", Count=11)], "Count is above 10"),
        ([Call("add", A=1)] * 3, "repeated call"),
        ([""], "reply was empty"),
        (["The count is 4."], "call set-results"),
        ([Turn("The cou", stop="length")], "cut off"),
    ],
)
def test_the_model_is_corrected(converse, turns, words):
    model, done = converse([*turns, DONE])
    last = model.conversations[-1].last
    assert words in (last.answers[0]["error"] if last.answers else last.text)
    assert done.stdout == '{"Count":4}\n'


@pytest.mark.parametrize(
    "turn", ["", "Text.", Call("ecko"), Call("add", A=1), Call("set-results", Count=11)]
)
def test_corrections_are_bounded(converse, turn):
    model, done = converse(lambda _: turn, status=1)
    assert len(model.requests) < 12 and "corrections in a row" in done.stderr


def test_turns_are_bounded_and_the_end_is_announced(converse):
    model, done = converse(
        lambda talk: Call("add", A=talk.step), COUNTER + "        max_turns: 5", status=1
    )
    assert len(model.requests) == 5 and "no answer after 5 turns" in done.stderr
    assert "running out" in model.conversations[3].last.text


def test_the_validator_corrects_results(converse):
    assert converse([Call("set-results", Count=7)])[1].stdout == '{"Count":6}\n'


def test_a_failing_tool_fails_the_step(converse):
    done = converse([Call("echo", Text="failure")], status=1)[1]
    assert "kflow: counter: echo: the toy is broken" in done.stderr


def test_reads_run_side_by_side_and_edits_in_their_turn(converse, kflow):
    reads = [Call("echo", Text=text, Milliseconds=30) for text in "ab"]
    edits = [Call("append", File="log", Line="x")] * 3
    model, _ = converse([Turn(calls=reads + edits), DONE])
    assert [next(iter(answer.values())) for answer in model.conversations[1].answers] == [
        "a",
        "b",
        "x\n",
        "x\nx\n",
        "x\nx\nx\n",
    ]

    tools = [span for span in kflow.spans() if span["Type"] == "tool"]
    started, finished = (
        [datetime.fromisoformat(span[key][:-1]) for span in tools]
        for key in ("Started", "Finished")
    )
    assert started[1] < finished[0]
    assert started[2] >= max(finished[:2]) and started[3] >= finished[2]


def test_a_reply_and_bound_arguments(converse):
    flow = """
        outputs: [Story]
        steps:
          - {agent: teller, prompt: Tell., reply: Story, tools: [{tool: add, with: {B: 40}}]}
    """
    model, done = converse([Call("add", A=2), "It is 42."], flow)
    assert list(model.conversations[0].tools["add"]["properties"]) == ["A"]
    assert model.conversations[1].answers == [{"Sum": 42}]
    assert done.stdout == '{"Story":"It is 42."}\n'


def test_agents_as_tools_run_side_by_side(converse, kflow):
    flow = """
        steps:
          - agent: boss
            prompt: Delegate.
            tools: [{agent: clerk, description: Looks things up, max_turns: 1, tools: [echo]}]
    """
    both_asked = threading.Barrier(2, timeout=60)

    def script(talk):
        if talk.prompt == "Delegate.":
            return [
                Turn(calls=[Call("clerk", Question=text) for text in ("easy", "hard")]),
                "Done.",
            ][talk.step]
        both_asked.wait()
        return "Found it." if talk.prompt == "easy" else Call("echo", Text="more")

    model, _ = converse(script, flow)
    easy, hard = model.conversations[-1].answers
    assert easy == {"Answer": "Found it."} and "no answer after 1 turns" in hard["error"]
    assert outline(kflow)[3:6] == [(2, "tool", "clerk"), (3, "agent", "clerk"), (4, "llm", "clerk")]


@pytest.mark.parametrize("obeys", [True, False])
def test_a_judge_stops_a_wandering_agent(converse, obeys):
    def script(talk):
        if "Stop" in talk.tools["set-results"]["properties"]:
            return Call(
                "set-results", Stop='add {"A":3}' in talk.prompt, Reason="It goes in circles."
            )
        return DONE if obeys and "in circles" in talk.last.text else Call("add", A=talk.step)

    flow = COUNTER + "        judge: {every: 2, instruction: Stop it if it wanders.}"
    model, done = converse(script, flow, status=0 if obeys else 1)
    assert len(model.requests) == (7 if obeys else 8)
    assert obeys or "stopped by its judge: It goes in circles." in done.stderr


@pytest.mark.parametrize("provider", ["openai-chat", "openai", "anthropic", "gemini"])
@pytest.mark.parametrize("cause", ["size", "overflow"])
def test_a_long_history_is_summarised(converse, kflow, provider, cause):
    kflow.configure("requests: {compact_above: 5000}")
    size = 9000 if cause == "size" else 100

    def script(talk):
        if not talk.tools:
            return "So far: " + ("two sums" if '{"Sum":2}' in talk.prompt else "nothing")
        if "So far" in talk.prompt:
            return DONE
        if talk.step == 2:
            return Overflow()
        return Turn(
            thoughts="Hm.", calls=[Call("add", A=talk.step)], usage=Usage(size * talk.step + 1)
        )

    model, done = converse(script, provider=provider)
    last = model.conversations[-1]
    assert done.stdout == '{"Count":4}\n' and last.step == 0
    assert last.prompt.startswith("Count to at most 10.") and last.prompt.endswith(
        "So far: two sums"
    )


def test_a_prompt_that_does_not_fit_is_an_error(converse):
    model, _ = converse(lambda _: Overflow(), status=1)
    assert len(model.requests) == 1


def test_a_refusal_is_its_own_outcome(converse, kflow):
    done = converse([Turn("Not this.", stop="refused")], status=1)[1]
    assert "refused to answer" in done.stderr
    assert '"error_code":"refused"' in kflow("show", "last", "2", "--json").stdout


@pytest.mark.parametrize(("fault", "asked"), [(Status(503), 2), (Turn("No.", stop="refused"), 3)])
def test_a_fallback_model_carries_on(converse, kflow, fault, asked):
    with StandIn([Call("add", A=2), DONE], "anthropic", model="spare") as spare:
        kflow.configure(f"fallbacks: {{core: '{spare.spec}'}}\nrequests: {{attempts: 1}}")
        model, _ = converse([Call("add", A=1), fault, fault], provider="gemini")
    assert len(model.requests) == asked
    assert spare.conversations[0].answers == [{"Sum": 2}]
    assert [span["Model"] for span in kflow.spans() if span["Type"] == "llm"][1:] == [
        "spare",
        "spare",
    ]


def test_roles(kflow):
    flow = write_flow(
        kflow,
        """
        outputs: [A, B]
        steps:
          - {agent: one, model: small, prompt: p, reply: A}
          - {agent: two, model: large, prompt: p, reply: B, without_model: [{set: {B: nobody}}]}
        """,
    )
    assert "needs a model for the role 'small'" in kflow("run", flow, status=2).stderr
    with StandIn(lambda _: "first") as first, StandIn(lambda _: "second") as second:
        assert kflow.run(flow, "--model", f"small={first.spec}") == {"A": "first", "B": "nobody"}
        kflow.configure(f"models: {{default: '{first.spec}', large: '{second.spec}'}}")
        assert kflow.run(flow) == {"A": "first", "B": "second"}
        assert kflow.run(flow, "--model", second.spec, "--model", "large=none") == {
            "A": "second",
            "B": "nobody",
        }


def test_a_judge_without_a_verdict_does_not_end_the_agent(converse):
    def script(talk):
        if "Stop" in talk.tools["set-results"]["properties"]:
            return "I cannot say."
        return [Call("add", A=1), DONE][talk.step]

    done = converse(script, COUNTER + "        judge: {every: 1, instruction: i, max_turns: 1}")[1]
    assert done.stdout == '{"Count":4}\n' and "without a verdict" in done.stderr


def test_a_blank_prompt_is_not_sent(converse):
    model, _ = converse(["Done."], 'steps: [{agent: a, prompt: "\\n"}]')
    assert model.conversations[0].prompt == "Begin."


def test_agents_whose_validator_edits_take_turns(converse):
    flow = """
        outputs: [Content]
        steps:
          - agent: boss
            prompt: Delegate.
            tools:
              - agent: clerk
                description: Notes things down
                results: {Line: string}
                validate: {tool: append, with: {File: log}}
          - {action: append, with: {File: log, Line: end}}
    """
    both = Turn(calls=[Call("clerk", Question=text) for text in "ab"])
    lines = [Call("set-results", Line=text) for text in "ab"]
    model, done = converse([both, *lines, "Done."], flow)
    assert model.connections == 1 and done.stdout == '{"Content":"a\\nb\\nend\\n"}\n'


def test_a_prompt_file_may_end_its_lines_in_any_way(converse, kflow):
    (kflow.cwd / "p.md").write_bytes(b"a\r{{#if true}}\rb\r\n{{/if}}\r\nc")
    model, _ = converse(["Done."], "steps: [{agent: a, prompt_file: p.md}]")
    assert model.conversations[0].prompt == "a\nb\nc"
