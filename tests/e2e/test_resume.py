"""Resuming, budgets, replaying and forking."""

import json
import resource
import signal
import threading

import pytest
from support.flows import query, statuses, wait_until, write_flow
from support.models import Call, Overflow, QuotaSpent, Stall, StandIn, Status, Turn, Usage, by_step

WRITER = """
    outputs: [Count, Content]
    steps:
      - {action: append, with: {File: log, Line: first}}
      - agent: writer
        prompt_file: writer.md
        tools: [append]
        results: {Count: int}
      - {action: append, with: {File: log, Line: last}}
"""
USAGE = Usage(input=1000, cached=400, output=50, thinking=150)
TURNS = [
    Turn(thoughts="First.", calls=[Call("append", File="log", Line="one")], usage=USAGE),
    Turn(calls=[Call("append", File="log", Line="two")], usage=USAGE),
    Turn(calls=[Call("set-results", Count=2)], usage=USAGE),
]
OUTPUTS = {"Count": 2, "Content": "base\nfirst\none\ntwo\nlast\n"}


@pytest.fixture
def args(kflow, repo):
    """Starts the run "w", given a model."""
    repo.commit({"log": "base\n"})
    (kflow.cwd / "writer.md").write_text("Write two lines.")
    return ["run", write_flow(kflow, WRITER), "--src", repo, "--id", "w", "--json", "--model"]


def resume(kflow, *args):
    return json.loads(kflow("resume", "w", "--json", *args).stdout)


def test_a_run_follows_its_repository(kflow, repo, args):
    with StandIn([TURNS[0], QuotaSpent(), *TURNS[1:]]) as model:
        kflow(*args, model.spec, status=3)
        moved = repo.path.rename(kflow.cwd / "moved")
        assert "--src" in kflow("resume", "w", status=2).stderr
        assert resume(kflow, "--src", moved) == OUTPUTS


@pytest.mark.parametrize(
    ("how", "status", "provider"),
    [
        (signal.SIGKILL, -9, "gemini"),
        (signal.SIGINT, 130, "anthropic"),
        (signal.SIGTERM, 130, "openai"),
    ],
)
def test_a_stopped_run_goes_on_as_it_began(kflow, repo, args, how, status, provider):
    with StandIn([TURNS[0], Stall(), *TURNS[1:]], provider) as model:
        with kflow.start(*args, model.spec) as process:
            wait_until(lambda: len(model.requests) == 2)
            assert statuses(kflow) == {"w": "running"}
            assert "already running" in kflow("resume", "w", status=2).stderr
            process.send_signal(how)
            assert process.wait(60) == status
        assert statuses(kflow) == {"w": "interrupted"}

        (kflow.cwd / "flow.yaml").unlink()
        (kflow.cwd / "writer.md").write_text("Something else.")
        repo.commit({"log": "moved on\n"})
        assert resume(kflow) == OUTPUTS
        assert model.conversations[2] == model.conversations[1]

        assert resume(kflow) == OUTPUTS
        assert len(model.requests) == 4 and statuses(kflow) == {"w": "finished"}
    assert len(kflow.spans()) == 10 and not any("Error" in span for span in kflow.spans())


@pytest.mark.parametrize(
    ("fault", "status", "state"), [(QuotaSpent(), 3, "paused"), (Status(401), 1, "failed")]
)
def test_a_run_goes_on_with_another_model(kflow, args, fault, status, state):
    with StandIn([TURNS[0], fault], "gemini") as model:
        kflow(*args, model.spec, status=status)
    assert statuses(kflow) == {"w": state}
    with StandIn(TURNS[1:], "anthropic") as other:
        assert resume(kflow, "--model", other.spec) == OUTPUTS


def test_a_token_budget_counts_thinking_over_all_attempts(kflow, args):
    with StandIn(TURNS) as model:
        done = kflow(*args, model.spec, "--max-tokens", "1.1k", status=3)
        assert "1200 used" in done.stderr and "kflow resume w" in done.stderr and done.stdout == ""
        kflow("resume", "w", status=3)
        assert len(model.requests) == 1
        assert resume(kflow, "--max-tokens", "0") == OUTPUTS
    assert query(kflow, "SELECT tokens FROM runs") == [(3600,)]


def test_a_budget_of_money(kflow, args):
    with StandIn(TURNS, model="dear") as model:
        assert "price of 'dear'" in kflow(*args, model.spec, "--max-cost", "1", status=2).stderr
        kflow.configure(
            "prices: {dear: {input: 1000, cached: 100, output: 2000}}\nbudget: {cost: 2}"
        )
        assert "$2.0800 used" in kflow(*args, model.spec, status=3).stderr
        assert resume(kflow, "--max-cost", "10") == OUTPUTS


def test_a_budget_of_time(kflow):
    flow = write_flow(
        kflow, "outputs: [Story]\nsteps: [{try: [{agent: a, prompt: p, reply: Story}]}]"
    )
    with StandIn(lambda _: Stall()) as model:
        done = kflow(
            "run", flow, "--id", "w", "--model", model.spec, "--max-time", "100ms", status=3
        )
        assert "budget of 100ms" in done.stderr
    with StandIn(["At last."]) as model:
        assert resume(kflow, "--max-time", "1h", "--model", model.spec) == {"Story": "At last."}


def test_a_time_out_stays_one_when_resumed_and_replayed(kflow):
    flow = """
        outputs: [Error, Story]
        steps:
          - try: [{agent: slow, model: slow, prompt: p, timeout: 100ms}]
          - {agent: next, prompt: p, reply: Story}
    """
    with StandIn(lambda _: Stall()) as slow, StandIn([QuotaSpent(), "Told."]) as model:
        models = ["--model", model.spec, "--model", f"slow={slow.spec}"]
        kflow("run", write_flow(kflow, flow), "--id", "w", *models, status=3)
        outputs = resume(kflow, "--model", "slow=openai-chat:gone@http://127.0.0.1:1")
    assert outputs == {"Error": "slow: timed out after 100ms", "Story": "Told."}
    assert json.loads(kflow("replay", "w", "--json").stdout) == outputs


def test_a_replay_keeps_who_failed_first(kflow):
    flow = """
        outputs: [Error]
        steps:
          - try:
              - parallel:
                  - {agent: slow, prompt: p}
                  - [{action: echo, with: {Text: x, Milliseconds: 50}}, {fail: first}]
    """
    with StandIn(lambda _: Stall()) as model:
        assert kflow.run(write_flow(kflow, flow), "--model", model.spec) == {"Error": "first"}
    assert json.loads(kflow("replay", "last", "--json").stdout) == {"Error": "first"}


def test_a_full_disk_pauses(kflow):
    flow = """
        inputs: {Text: string}
        outputs: [Round]
        steps: [{loop: fill, max: 40, counter: Round, steps: [{action: echo}]}]
    """

    def fill_the_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, resource.RLIM_INFINITY))

    args = ["run", write_flow(kflow, flow), "--id", "w", "--text", "x" * 30000]
    assert "free some disk space" in kflow(*args, preexec_fn=fill_the_disk, status=3).stderr
    assert resume(kflow) == {"Round": 40}
    assert query(kflow, "PRAGMA integrity_check") == [("ok",)]


def test_many_runs_share_a_new_store(kflow):
    flow = write_flow(kflow, "steps: [{loop: spin, max: 20, steps: []}]")
    kflow("check", flow)
    processes = [kflow.start("run", flow, "--quiet") for _ in range(12)]
    assert [(process.communicate()[1], process.returncode) for process in processes] == [
        ("", 0)
    ] * 12
    assert query(kflow, "SELECT count(*) FROM spans WHERE settled") == [(12 * 22,)]


@pytest.fixture
def recorded(kflow, args):
    with StandIn(TURNS) as model:
        kflow(*args, model.spec)


@pytest.mark.usefixtures("recorded")
def test_replay_shows_the_first_difference(kflow):
    same = kflow("replay", "w", "--json")
    assert json.loads(same.stdout) == OUTPUTS and "no difference" in same.stderr

    (kflow.cwd / "writer.md").write_text("Write three lines.")
    report = kflow("replay", "w", status=4).stderr
    assert (
        "prompt of writer" in report and "recorded: Write two" in report and "Write three" in report
    )

    (kflow.cwd / "writer.md").write_text("Write two lines.")
    write_flow(kflow, WRITER.replace("agent: writer", "agent: author"))
    report = kflow("replay", "w", status=4).stderr
    assert (
        "no model answer at /author/turn-1" in report
        and "only the replay has the span /author" in report
    )


@pytest.mark.usefixtures("recorded")
def test_the_replay_provider_runs_the_tools_on_another_tree(kflow, repo):
    repo.commit({"log": "other\n"})
    done = kflow("run", "./flow.yaml", "--src", repo, "--model", "replay:w", "--json")
    assert json.loads(done.stdout)["Content"] == OUTPUTS["Content"].replace("base", "other")
    assert "first difference: results.Content of append" in done.stderr


@pytest.mark.usefixtures("recorded")
def test_a_fork_keeps_what_came_before_its_span(kflow):
    turns = [None, Call("append", File="log", Line="forked"), Call("set-results", Count=9)]
    (kflow.cwd / "writer.md").write_text("Write better.")
    with StandIn(by_step(turns), "gemini") as model:
        done = kflow("fork", "w", "/writer/turn-2", "--model", model.spec, "--json")
    assert json.loads(done.stdout) == {"Count": 9, "Content": "base\nfirst\none\nforked\nlast\n"}
    assert len(model.requests) == 2 and model.conversations[0].prompt == "Write better."
    assert kflow.spans("w")[0]["Results"] == OUTPUTS


def test_candidates_that_all_failed_go_on_when_resumed(kflow):
    flow = """
        outputs: [Stories]
        steps:
          - candidates: 2
            limit: 1
            steps: [{agent: teller, prompt: p, tools: [add], reply: Story}]
            collect: {Stories: Story}
            pick: true
    """
    with StandIn(
        [Call("add", A=1), Status(401), Call("add", A=1), QuotaSpent(), Status(401)]
    ) as model:
        kflow("run", write_flow(kflow, flow), "--id", "w", "--model", model.spec, status=3)
        done = kflow("resume", "w", status=1)
    assert "every candidate failed" in done.stderr and "kflow resume w" in done.stderr
    with StandIn(by_step([None, "Told."])) as model:
        assert resume(kflow, "--model", model.spec) == {"Stories": ["Told.", "Told."]}
    assert len(model.requests) == 2


def test_a_prompt_that_did_not_fit_goes_on_with_a_larger_model(kflow, args):
    with StandIn([Overflow()]) as small:
        assert "larger context" in kflow(*args, small.spec, status=1).stderr
    with StandIn(TURNS) as large:
        assert resume(kflow, "--model", large.spec) == OUTPUTS


def test_a_pause_lets_agents_that_are_tools_finish_their_calls(kflow):
    flow = """
        steps:
          - {agent: boss, prompt: Delegate., tools: [{agent: clerk, description: d}]}
    """
    slow_is_asked = threading.Event()

    def script(talk):
        if talk.prompt == "Delegate.":
            return Turn(calls=[Call("clerk", Question=text) for text in ("slow", "quick")])
        if talk.prompt == "quick":
            slow_is_asked.wait(60)
            return QuotaSpent()
        slow_is_asked.set()
        wait_until(lambda: query(kflow, "SELECT 1 FROM spans WHERE type = 'tool' AND error <> ''"))
        return "Paid for."

    with StandIn(script) as model:
        kflow("run", write_flow(kflow, flow), "--model", model.spec, status=3)
    assert query(kflow, "SELECT 1 FROM spans WHERE type = 'llm' AND reply = 'Paid for.'")


def test_the_replay_provider_does_without_a_model_where_the_recording_did(kflow):
    flow = """
        outputs: [Story]
        steps: [{agent: a, prompt: p, reply: Story, without_model: [{set: {Story: none}}]}]
    """
    kflow("run", write_flow(kflow, flow), "--id", "w")
    assert kflow.run("./flow.yaml", "--model", "replay:w") == {"Story": "none"}


@pytest.mark.usefixtures("recorded")
def test_a_fork_takes_a_new_role_from_the_config_file(kflow):
    write_flow(kflow, WRITER + "      - {agent: critic, model: new, prompt: p}")
    with StandIn(["Fine."]) as model:
        kflow.configure(f"models: {{default: '{model.spec}'}}")
        kflow("fork", "w", "9")
    assert len(model.requests) == 1


def test_a_role_without_a_model_stays_so_when_resumed(kflow):
    flow = """
        outputs: [A, B]
        steps:
          - {agent: a, model: spare, prompt: p, reply: A, without_model: [{set: {A: none}}]}
          - {agent: b, prompt: p, reply: B}
    """
    with StandIn([QuotaSpent(), "Told."]) as model:
        path = write_flow(kflow, flow)
        kflow("run", path, "--id", "w", "--model", f"core={model.spec}", status=3)
        assert resume(kflow, "--model", model.spec) == {"A": "none", "B": "Told."}
