"""What the engine itself costs. Run on an idle machine; each test prints its figures."""

import json
import statistics

import pytest
from support.bench import peak_megabytes, seconds
from support.flows import query, write_flow
from support.models import Call, QuotaSpent, StandIn, Turn, by_step
from support.plugins import install_plugin

RESULT = ("\tstatic int a_line_of_source(struct sk_buff *skb);\n" * 200)[:8192]
LOOP = """
    inputs: {Rounds: int}
    steps:
      - loop: calls
        max: "{{Rounds}}"
        steps: [{action: bulk}]
"""
BULK = f"""
    #include <kflow/plugin.h>
    static json_t *run(kflow_call *call, const json_t *args)
    {{ return json_pack("{{s:s}}", "Output", {json.dumps(RESULT)}); }}
    static const kflow_tool tool = {{ KFLOW_TOOL_INIT, .name = "bulk", .run = run,
        .arguments = KFLOW_FIELDS(KFLOW_FIELD("N", KFLOW_INT | KFLOW_OPTIONAL, "Unused")),
        .results = KFLOW_FIELDS(KFLOW_FIELD("Output", KFLOW_STRING, "8 KB")) }};
    KFLOW_PLUGIN(KFLOW_NEEDS_NOTHING, &tool);
"""


@pytest.fixture(autouse=True)
def bulk(kflow):
    install_plugin(kflow, "bulk", BULK)


def test_a_tool_call(kflow):
    flow = write_flow(kflow, LOOP)
    idle, busy = (seconds(lambda n=n: kflow("run", flow, "--rounds", n)) for n in (1, 1001))
    memory = peak_megabytes(kflow, "run", flow, "--rounds", 1001)
    print(f"a tool call with an 8 KB result: {busy - idle:.3f} ms; kflow's peak: {memory:.1f} MB")
    assert busy - idle <= 1 and memory < 40


def test_a_tool_call_of_an_agent(kflow):
    flow = write_flow(kflow, "steps: [{agent: a, prompt: p, tools: [bulk], results: {}}]")

    def run(count):
        calls = [Call("bulk", N=n) for n in range(count)]
        with StandIn([Turn(calls=[*calls, Call("set-results")])]) as model:
            kflow("run", flow, "--model", model.spec)
        sql = "SELECT max(finished) - min(started) FROM spans WHERE name = 'bulk' GROUP BY run"
        return query(kflow, sql)[-1][0] / 1000 / count

    each = statistics.median(run(1000) for _ in range(5))
    print(f"the same from an agent: {each:.3f} ms")
    assert each <= 1


def test_parallel_agents(kflow):
    flow = write_flow(
        kflow,
        """
        inputs: {Items: [int]}
        steps:
          - foreach: Items
            limit: 64
            steps: [{agent: a, prompt: "{{Item}}", tools: [add], results: {Sum: int}}]
        """,
    )
    script = by_step([Call("add", A=1), Call("add", A=2), Call("set-results", Sum=3)])
    with StandIn(script, latency=0.2) as model:
        args = ["run", flow, "--model", model.spec, "--items"]
        one, many = (seconds(lambda n=n: kflow(*args, list(range(n)))) for n in (1, 64))
    print(f"3 turns at 200 ms: one agent {one:.3f} s, 64 agents {many:.3f} s ({many / one:.2f}x)")
    assert many <= 1.3 * one


def test_resuming_a_long_run(kflow):
    flow = write_flow(kflow, LOOP + "      - {agent: last, prompt: p}\n")
    with StandIn(lambda _: QuotaSpent()) as model:
        kflow("run", flow, "--rounds", 5000, "--model", model.spec, status=3)
        took = seconds(lambda: kflow("resume", "last", status=3))
    count = query(kflow, "SELECT count(*) FROM spans")[0][0]
    print(f"resuming {count} spans, half with an 8 KB result: {took:.3f} s")
    assert count > 10000 and took < 1


def test_stored_size_is_linear(kflow):
    flow = write_flow(kflow, "steps: [{agent: a, prompt: p, tools: [bulk], max_turns: 999}]")
    store = kflow.home / "data" / "trajectories.db"

    def size(turns):
        store.unlink(missing_ok=True)
        with StandIn(
            lambda talk: Call("bulk", N=talk.step) if talk.step < turns else "Done."
        ) as model:
            kflow("run", flow, "--model", model.spec)
        return store.stat().st_size

    kflow.configure("requests: {compact_above: 0}")
    short, long = size(50), size(200)
    print(f"stored: 50 turns {short / 1e6:.2f} MB, 200 turns {long / 1e6:.2f} MB")
    assert long <= 4.2 * short
