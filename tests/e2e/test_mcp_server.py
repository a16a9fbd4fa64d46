"""`kflow mcp`, on the bare wire."""

import json
import signal

import pytest
from support.flows import outline, query, statuses, wait_until
from support.mcp import META, STATELESS, VERSION_KEY, Client
from support.models import Call, StandIn
from support.plugins import install_plugin

FLOWS = {
    "note": """
        description: Adds a line, and shows the file.
        inputs: {Line: text}
        outputs: [Content]
        steps:
          - {action: append, with: {File: log}}
    """,
    "ask": """
        outputs: [Count]
        steps:
          - {agent: counter, prompt: Count., results: {Count: int}}
    """,
    "add": "{outputs: [Sum], steps: [{action: add, with: {A: 41}}]}",
    "broken": "steps: [{action: no-such-tool}]",
}
LONG = 600_000


@pytest.fixture(autouse=True)
def toys(kflow):
    install_plugin(kflow, "toy")
    folder = kflow.home / "config" / "flows"
    folder.mkdir(parents=True)
    for name, text in FLOWS.items():
        (folder / f"{name}.yaml").write_text(text)


def has_started(kflow, name):
    return (name,) in query(kflow, "SELECT name FROM spans")


@pytest.mark.parametrize("asked", ["2024-11-05", "2025-11-25", "1999-01-01"])
def test_the_handshake(kflow, asked):
    with Client(kflow, version=asked) as client:
        assert client.greeting["protocolVersion"] == asked.replace("1999-01-01", "2025-11-25")
        assert client.greeting["capabilities"] == {"tools": {}}
        assert client.ask("ping")["result"] == {}
        assert set(client.ask("tools/list")["result"]) == {"tools"}
        assert client.call("add", A=1) == {"Sum": 2}
    assert client.unread == []


def test_without_a_handshake(kflow):
    with Client(kflow) as client:
        found = client.ask("server/discover")["result"]
        listed = client.ask("tools/list")["result"]
        refusal = client.ask("tools/list", _meta={VERSION_KEY: "2099-01-01"})["error"]
        client.meta = {}
        assert client.ask("tools/list")["error"]["code"] == -32602
        assert client.ask("tools/list", _meta={VERSION_KEY: STATELESS})["error"]["code"] == -32602

    assert STATELESS in found["supportedVersions"]
    for result in found, listed:
        assert result["resultType"] == "complete" and {"ttlMs", "cacheScope"} <= set(result)
        assert result["_meta"]["io.modelcontextprotocol/serverInfo"]["name"] == "kflow"
    assert refusal["code"] == -32022
    assert refusal["data"] == {"supported": found["supportedVersions"], "requested": "2099-01-01"}
    assert statuses(kflow) == {}


def test_every_tool_and_flow_is_listed(kflow):
    with Client(kflow) as client:
        tools = client.tools()
        assert client.call("flow-add") == {"Sum": 42}
        assert "no-such-tool" in client.call("broken")["error"]

    plugins = {tool["name"] for tool in json.loads(kflow("tools", "--json").stdout)}
    assert plugins | {"patch-triage", "note", "flow-add"} <= set(tools) and "broken" not in tools
    assert tools["add"]["inputSchema"]["required"] == ["A"]
    assert tools["add"]["outputSchema"]["properties"]["Sum"]["type"] == "integer"
    assert set(tools["note"]["inputSchema"]["properties"]) == {"Line", "Rev", "Patch", "Worktree"}
    hints = {name: tools[name]["annotations"] for name in ("add", "append", "ask")}
    assert [hint["readOnlyHint"] for hint in hints.values()] == [True, False, True]
    assert [hint["openWorldHint"] for hint in hints.values()] == [False, False, True]


def test_calls_share_a_workspace_and_a_trajectory(kflow, repo):
    repo.commit({"log": "0\n"})
    with Client(kflow, "--src", repo) as client:
        calls = [client.start_call("append", File="log", Line=line) for line in "12"]
        calls += [client.start_call("note", Line="@log"), client.start_call("add", A="x")]
        calls += [client.start_call("append", File="log", Line="3")]
        *_, noted, refused, last = map(client.outcome, calls)

    assert noted == {"Content": "0\n1\n2\n@log\n"} and last == {"Content": "0\n1\n2\n3\n"}
    assert "A must be of type int" in refused["error"]
    assert repo.git("status", "--porcelain") == ""
    assert list(statuses(kflow).values()) == ["finished"]
    assert outline(kflow) == [
        (0, "flow", "mcp"),
        *[(1, "tool", "append")] * 2,
        (1, "tool", "note"),
        (2, "flow", "note"),
        (3, "action", "append"),
        (1, "tool", "add"),
        (1, "tool", "append"),
    ]
    assert "has no flow" in kflow("replay", "last", status=2).stderr


def test_a_flow_call_may_name_its_change(kflow, repo):
    first = repo.commit({"log": "a\n"})
    repo.commit({"log": "b\n"})
    repo.write({"log": "c\n"})
    patch = "--- a/log\n+++ b/log\n@@ -1 +1 @@\n-b\n+d\n"
    (kflow.cwd / "file.patch").write_text(patch)

    with Client(kflow, "--src", repo) as client:
        for change, text in [
            ({"Rev": first}, "a"),
            ({"Worktree": True}, "c"),
            ({"Patch": patch}, "d"),
            ({"Rev": "", "Patch": None}, "b"),
        ]:
            assert client.call("note", Line="!", **change) == {"Content": f"{text}\n!\n"}
        for change in [{"Patch": "file.patch"}, {"Patch": patch, "Rev": first}, {"Rev": 1}]:
            assert "error" in client.call("note", Line="!", **change)


def test_flows_use_the_model_and_report_progress(kflow):
    with (
        StandIn([Call("set-results", Count=3)]) as model,
        Client(kflow, "--model", model.spec, "--max-tokens", 1) as client,
    ):
        assert client.call("ask", _meta={"progressToken": "t"}) == {"Count": 3}
        assert "budget" in client.call("ask")["error"]

    news = [message["params"] for message in client.unread]
    assert {"progressToken": "t", "progress": 2, "message": "agent counter"} in news
    assert [each["progress"] for each in news] == list(range(1, len(news) + 1))
    with Client(kflow) as client:
        assert "needs a model for the role 'core'" in client.call("ask")["error"]


def test_a_path_from_the_client_stays_closed(kflow):
    source = """
        #include <kflow/plugin.h>
        #include <stdio.h>
        static json_t *run(kflow_call *call, const json_t *args)
        {
            return json_pack("{s:b}", "Opened", !!fopen(kflow_string(args, "File", ""), "r"));
        }
        static const kflow_tool tool = {
            KFLOW_TOOL_INIT, .name = "open", .run = run,
            .arguments = KFLOW_FIELDS(KFLOW_FIELD("File", KFLOW_PATH, "")),
            .results = KFLOW_FIELDS(KFLOW_FIELD("Opened", KFLOW_BOOL, "")),
        };
        KFLOW_PLUGIN(KFLOW_NEEDS_INPUTS, &tool);
    """
    install_plugin(kflow, "open", source)
    flow = kflow.home / "config" / "flows" / "opener.yaml"
    flow.write_text("{inputs: {File: path}, outputs: [Opened], steps: [action: open]}")

    assert kflow.run("opener", "--file", flow) == {"Opened": True}
    with Client(kflow) as client:
        for name in "open", "opener":
            assert client.call(name, File=str(flow)) == {"Opened": False}


def test_calls_overlap_and_can_be_cancelled(kflow):
    with Client(kflow) as client:
        slow = client.start_call("echo", Text="slow", Milliseconds=LONG)
        assert "SIGABRT" in client.call("echo", Text="crash")["error"]
        assert client.call("echo", Text="x" * 300_000) == {"Echo": "x" * 300_000}
        client.notify("notifications/cancelled", requestId=slow)
        client.notify("notifications/cancelled", requestId="unknown")
        sql = "SELECT error_code FROM spans WHERE address = '/1'"
        wait_until(lambda: query(kflow, sql) == [("cancelled",)])
    assert client.unread == []


def test_bad_lines_are_refused_and_end_nothing(kflow):
    def request(**members):
        return json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", **members})

    cases = [
        ("not json", None, -32700),
        ('{"a": "\udcff"}', None, -32700),
        ("[" * 100_000, None, -32700),
        ("7", None, -32600),
        (f"[{request()}]", None, -32600),
        (request(id=None), None, -32600),
        (request(jsonrpc="1.0"), 1, -32600),
        (request(method=3), 1, -32600),
        (request(method="resources/list", id="a"), "a", -32601),
        (request(params=[]), 1, -32602),
        (request(params={"_meta": META, "name": "add", "arguments": []}), 1, -32602),
        (request(params={"_meta": META, "name": "no-such-tool"}), 1, -32602),
        (request(params={"_meta": META, "cursor": "x"}, method="tools/list"), 1, -32602),
        (" " * (65 << 20) + "x", None, -32600),
    ]
    with Client(kflow) as client:
        for line, request_id, code in cases:
            client.write(line)
            response = client.receive()
            assert (response["id"], response["error"]["code"]) == (request_id, code), line[:80]
        client.write('\r\n\n{"jsonrpc": "2.0", "id": 9, "result": {}}\r')
        answer = client.call("echo", Text="\0 \ud83d \\u0000 \U0001f427")
        assert answer == {"Echo": "\ufffd \ufffd \\u0000 \U0001f427"}
    assert client.unread == []


def test_what_was_sent_before_the_end_is_answered(kflow):
    params = {"_meta": META, "name": "add", "arguments": {"A": 1}}
    lines = [
        json.dumps({"jsonrpc": "2.0", "id": number, "method": "tools/call", "params": params})
        for number in range(20)
    ]
    done = kflow("mcp", stdin="\n".join(lines))
    assert sorted(json.loads(line)["id"] for line in done.stdout.splitlines()) == list(range(20))


def test_a_signal_ends_the_calls_and_the_run(kflow):
    with Client(kflow, status=130) as client:
        client.call("add", A=1)
        client.start_call("echo", Text="slow", Milliseconds=LONG)
        wait_until(lambda: has_started(kflow, "echo"))
        client.process.send_signal(signal.SIGTERM)
    assert query(kflow, "SELECT status FROM runs") == [("interrupted",)]
    assert query(kflow, "SELECT name FROM spans WHERE finished IS NULL") == []


@pytest.mark.parametrize("options", [["--patch", "-"], ["--model", "x:y"], ["--src", "nowhere"]])
def test_bad_options_show_at_once(kflow, options):
    assert kflow("mcp", *options, status=2).stdout == ""
