"""The tools of configured MCP servers, against a stand-in on the bare wire."""

import json
import re
import signal
from pathlib import Path

import pytest
from support.flows import query, wait_until, write_flow
from support.mcp import configure_servers, stand_in
from support.models import PROVIDERS, Call, StandIn, Turn


@pytest.fixture(autouse=True)
def server(kflow):
    configure_servers(kflow, s=stand_in())


def heard(kflow):
    log = kflow.home / "config" / "heard.jsonl"
    return [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []


def list_instead(kflow, tools):
    (kflow.home / "config" / "tools.json").write_text(json.dumps(tools))
    listed = json.loads(kflow("tools", "--json").stdout)
    return {tool["name"]: tool for tool in listed if "__" in tool["name"]}


def is_gone(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] == "Z"
    except (FileNotFoundError, ProcessLookupError):
        return True


@pytest.mark.parametrize("manner", ["new", "old", "brittle"])
def test_an_action_in_either_era(kflow, manner):
    configure_servers(kflow, s=stand_in(manner))
    flow = """
        outputs: [Text, word_count, Sum]
        steps:
          - {action: s__text_count, with: {the_text: a b c}}
          - {action: add, with: {A: "{{word_count}}"}}
    """
    assert kflow.run(write_flow(kflow, flow)) == {"Text": "3 words", "word_count": 3, "Sum": 4}
    methods = [message["method"] for message in heard(kflow)]
    assert methods[0] == "server/discover"
    assert methods[-3:] == ["tools/list", "tools/list", "tools/call"]
    assert ("notifications/initialized" in methods) == (manner != "new")


def test_a_server_starts_only_when_it_is_wanted(kflow):
    configure_servers(kflow, s=stand_in(), gone={"command": ["no-such-program"]})
    kflow.run(write_flow(kflow, "steps: [{action: add, with: {A: 1}}]"))
    kflow("tool", "no__such", status=2)
    assert heard(kflow) == []

    assert "did you mean 's__act'" in kflow("tool", "s__atc", status=2).stdout
    assert "no-such-program" in kflow("tool", "gone__tool", status=1).stdout
    listing = kflow("tools")
    assert "s__text_count\n    Counts words." in listing.stdout and "grepper" in listing.stdout
    assert "skipping MCP server 'gone'" in listing.stderr


def test_an_agent_is_told_of_mistakes_and_crashes(kflow):
    flow = """
        outputs: [Answer]
        steps:
          - {agent: user, prompt: Go., tools: [s__text_count, s__act, s__return], reply: Answer}
    """
    calls = [
        Call("s__return", isError=True, content=[{"type": "text", "text": "wrong"}]),
        Call("s__act", how="refuse"),
        Call("s__act", how="die"),
        Call("s__text_count", the_text="a b"),
    ]
    with StandIn([Turn(calls=calls), "Done."]) as model:
        kflow.run(write_flow(kflow, flow), "--model", model.spec)

    wrong, refused, died, counted = model.conversations[1].answers
    assert wrong == {"error": "wrong"} and "no such way" in refused["error"]
    assert "MCP server 's': it exited with status 1" in died["error"]
    assert counted == {"Text": "2 words", "word_count": 2}
    codes = query(kflow, "SELECT error_code FROM spans WHERE type = 'tool' ORDER BY seq")
    assert codes == [("mistake",), ("mistake",), ("crashed",), (None,)]


def test_an_agent_can_have_all_of_a_servers_tools(kflow):
    flow = "steps: [{agent: a, prompt: Go., reply: Answer, tools: [%s]}]"
    tools = "s__*, {tool: s__act, with: {how: well}}"
    with StandIn(["Done."]) as model:
        kflow.run(write_flow(kflow, flow % tools), "--model", model.spec)

    offered = model.conversations[0].tools
    assert list(offered) == ["s__act", "s__return", "s__text_count"]
    assert offered["s__act"]["properties"] == {}
    assert "starts with 't__'" in kflow("check", write_flow(kflow, flow % "t__*"), status=2).stderr


def test_a_server_that_fails_is_started_again(kflow):
    faults = {
        "die": "out of luck",
        "babble": "keeps printing what is not JSON-RPC",
        "garble": "sent a malformed message",
        "flood": "more than 64 MiB",
    }
    *failures, after = kflow.tools("s__act", [{"how": how} for how in faults] + [{}])
    for failure, cause in zip(failures, faults.values(), strict=True):
        assert cause in failure["error"]
    assert after["Data"]["pid"]


def test_a_step_that_times_out_cancels_its_call(kflow):
    flow = """
        outputs: [Error]
        steps:
          - {try: [{action: s__act, with: {how: hang}}], timeout: 1s}
          - action: s__act
    """
    assert "timed out" in kflow.run(write_flow(kflow, flow))["Error"]
    *_, hung, cancellation, _ = heard(kflow)
    assert cancellation["params"] == {"requestId": hung["id"]}


def test_requests_and_news_from_the_server(kflow):
    configure_servers(kflow, old=stand_in("old"), new=stand_in())
    answers = kflow.tool("old__act", {"how": "ask"})["Data"]
    assert answers["ping"]["result"] == {} and answers["roots/list"]["result"] == {"roots": []}
    assert answers["sampling/createMessage"]["error"]["code"] == -32601
    assert "old__act: half\\x1bway" in kflow("tool", "old__act", '{"how": "report"}').stderr
    assert kflow.tool("new__act", {"how": "defer"})["Data"]["state"] == "kept"


def test_all_kinds_of_content(kflow):
    content = [
        {"type": "text", "text": "one"},
        {"type": "image", "data": "AAAA", "mimeType": "image/png"},
        {"type": "resource", "resource": {"uri": "file:///a", "text": "two"}},
        {"type": "resource_link", "uri": "file:///b"},
    ]
    question = {"resultType": "input_required", "inputRequests": {"a": {}}}
    mixed, bare, asking = kflow.tools(
        "s__return", [{"content": content}, {"structuredContent": {"a": 1}}, question]
    )
    assert mixed == {"Text": "one\n[image: image/png]\ntwo\n[resource_link: file:///b]"}
    assert bare == {"Text": '{"a":1}', "Data": {"a": 1}}
    assert "further input" in asking["error"]


def test_keys_reach_a_server_only_by_name(kflow):
    env = {"ITS_TOKEN": "$MY_TOKEN", "PLAIN": "${MY_NAME} costs $$1"}
    configure_servers(kflow, s=stand_in(env=env))
    assert "$MY_TOKEN, which is not set" in kflow("tool", "s__act", status=1).stdout

    kflow.env |= {"OPENAI_API_KEY": "sk-not-for-it", "MY_TOKEN": "a-long-secret", "MY_NAME": "it"}
    seen, died = kflow.tools("s__act", [{}, {"how": "die"}])
    assert "OPENAI_API_KEY" not in seen["Data"]["env"] and "MY_TOKEN" not in seen["Data"]["env"]
    assert seen["Data"]["env"]["PLAIN"] == "it costs $1"
    assert seen["Data"]["env"]["ITS_TOKEN"] == "[key]" and "luck with [key]" in died["error"]


@pytest.mark.parametrize("ending", [None, signal.SIGTERM, signal.SIGKILL])
def test_nothing_of_a_server_outlives_kflow(kflow, ending):
    with kflow.start("tool", "s__act", "-") as process:
        print('{"how": "spawn"}', file=process.stdin, flush=True)
        pids = json.loads(process.stdout.readline())["Data"].values()
        assert not any(map(is_gone, pids))
        if ending:
            process.send_signal(ending)
    wait_until(lambda: all(map(is_gone, pids)))


def test_names_suit_every_provider(kflow):
    configure_servers(kflow, **{"1 é": stand_in()})
    names = ["a.b", "a_b", "a/b", "x" * 100, "x" * 101, "a_b"]
    tools = list_instead(kflow, [{"name": n, "description": n} for n in names] + [{}, 7])
    assert sorted(tool["description"] for tool in tools.values()) == sorted(set(names))
    assert all(re.fullmatch(r"[A-Za-z_][\w-]{0,63}", name, re.ASCII) for name in tools)
    assert tools["_1_____a_b"]["description"] == "a_b"


STRING, INTEGER = {"type": "string"}, {"type": "integer"}
NODE = {"type": "object", "properties": {"next": {"$ref": "#/$defs/a~1node"}}}
REDUCTIONS = [
    ({"type": ["string", "null"]}, STRING),
    ({"anyOf": [INTEGER, {"type": "null"}]}, INTEGER),
    ({"oneOf": [INTEGER, STRING]}, {}),
    ({"oneOf": [{"const": "a"}, {"enum": ["b", None]}]}, STRING | {"enum": ["a", "b"]}),
    (INTEGER | {"enum": [1, 2]}, INTEGER | {"description": "(enum: [1,2])"}),
    (STRING | {"format": "path"}, STRING | {"description": '(format: "path")'}),
    ({"type": "array", "prefixItems": [STRING]}, {"type": "array", "items": {}}),
    ({"type": "object", "additionalProperties": STRING}, {"type": "object"}),
    ({"$ref": "#/$defs/a~1node"}, {"type": "object", "properties": {"next": {}}}),
    ({"$ref": "other.json"}, {}),
    (
        {
            "allOf": [
                {"properties": {"a": STRING}},
                {"properties": {"b": {}}, "required": ["a", "z"]},
            ]
        },
        {"type": "object", "properties": {"a": STRING, "b": {}}, "required": ["a"]},
    ),
    (
        {"anyOf": [{"properties": {key: STRING}, "required": [key]} for key in "ab"]},
        {"type": "object", "properties": {"a": STRING, "b": STRING}},
    ),
    (True, {}),
    ({"type": 5, "items": 1, "required": "x", "enum": {}}, {"description": "(enum: {})"}),
]


def test_any_schema_is_reduced_for_every_provider(kflow):
    fields = {f"f{number}": schema for number, (schema, _) in enumerate(REDUCTIONS)}
    doubling = {
        str(level): {"properties": dict.fromkeys("abcd", {"$ref": f"#/$defs/{level + 1}"})}
        for level in range(40)
    }
    schemas = {
        "all": {"properties": fields, "$defs": {"a/node": NODE}},
        "huge": {"$ref": "#/$defs/0", "$defs": doubling},
    }
    tools = list_instead(kflow, [{"name": n, "inputSchema": s} for n, s in schemas.items()])

    assert list(tools["s__all"]["arguments"]["properties"].values()) == [r for _, r in REDUCTIONS]
    assert len(json.dumps(tools["s__huge"])) < 100_000
    flow = write_flow(kflow, "steps: [{agent: a, prompt: Go., tools: [s__all], reply: Answer}]")
    for provider in PROVIDERS:
        with StandIn(["Done."], provider) as model:
            kflow.run(flow, "--model", model.spec)
        assert set(model.conversations[0].tools["s__all"]["properties"]) == set(fields)
