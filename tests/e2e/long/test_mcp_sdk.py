"""Both of kflow's sides against the official Python SDK."""

import asyncio
import sys

import pytest
from mcp import Client, MCPError, StdioServerParameters
from support import KFLOW
from support.flows import outline, query, wait_until, write_flow
from support.mcp import configure_servers
from support.models import Call, StandIn, Turn
from support.plugins import install_plugin

SERVER = """
from typing import Literal

from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import BaseModel

server = MCPServer("bugs")


class Filter(BaseModel):
    state: Literal["open", "fixed"] = "open"
    words: list[str] | None = None


class Found(BaseModel):
    count: int
    titles: list[str]
    assignee: str | None = None


@server.tool(name="bugs.search", annotations=ToolAnnotations(read_only_hint=True))
async def search(where: Filter, context: Context, limit: int | None = None) -> Found:
    "Finds bugs."
    await context.report_progress(1, 2, "searching")
    if not where.words:
        raise ToolError("give some words")
    return Found(count=len(where.words), titles=[f"{where.state}: {w}" for w in where.words])


server.run()
"""
# Makes the SDK's server an old one, by keeping the probe from it.
HIDE_PROBE = """
read -r probe
echo '{"jsonrpc": "2.0", "id": 1, "error": {"code": -32601, "message": "unknown"}}'
exec "$@"
"""


@pytest.mark.parametrize(("mode", "version"), [("auto", "2026-07-28"), ("legacy", "2025-11-25")])
def test_the_sdks_client(kflow, repo, mode, version):
    install_plugin(kflow, "toy")
    repo.commit({"Documentation/a.rst": "one\n"})
    repo.commit({"Documentation/a.rst": "two\n"})
    program = StdioServerParameters(
        command=str(KFLOW), args=["mcp", "--src", str(repo)], env=kflow.env
    )
    news = []

    async def hear(progress, total, message):
        news.append(message)

    async def a_span_with(condition):
        sql = f"SELECT 1 FROM spans WHERE {condition}"
        await asyncio.to_thread(wait_until, lambda: query(kflow, sql))

    async def use(client):
        assert client.protocol_version == version
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert tools["grepper"].annotations.read_only_hint

        # The SDK checks each result against the tool's outputSchema.
        await client.call_tool("append", {"File": "Documentation/a.rst", "Line": "three"})
        found = await client.call_tool("grepper", {"Expression": "three"})
        assert "Documentation/a.rst" in found.structured_content["Output"]
        assert (await client.call_tool("echo", {"Text": "mistake"})).is_error
        with pytest.raises(MCPError, match="did you mean 'grepper'"):
            await client.call_tool("greper")

        verdict = await client.call_tool("patch-triage", {"Rev": "HEAD"}, progress_callback=hear)
        assert verdict.structured_content["WorthFuzzing"] is False
        assert news[0] == "flow patch-triage"

        slow = asyncio.create_task(client.call_tool("echo", {"Text": "", "Milliseconds": 600_000}))
        await a_span_with("name = 'echo' AND finished IS NULL")
        slow.cancel()
        await a_span_with("error_code = 'cancelled'")

    async def connect():
        async with Client(program, mode=mode) as client:
            await use(client)

    asyncio.run(connect())
    calls = [name for nesting, _, name in outline(kflow) if nesting == 1]
    assert calls == ["append", "grepper", "echo", "patch-triage", "echo"]


@pytest.mark.parametrize("front", [[], ["sh", "-c", HIDE_PROBE, "sh"]], ids=["new", "old"])
def test_the_sdks_server(kflow, front):
    configure_servers(kflow, t={"command": [*front, sys.executable, "-c", SERVER]})
    flow = """
        outputs: [count, titles, assignee]
        steps:
          - {action: t__bugs_search, with: {where: {words: [leak, race]}}}
          - {agent: reader, prompt: "{{Text}}", tools: [t__bugs_search], reply: Answer}
    """
    calls = [
        Call("t__bugs_search", where={}),
        Call("t__bugs_search", where={"state": "fixed", "words": ["oops"]}, limit=None),
    ]
    with StandIn([Turn(calls=calls), "Done."], "gemini") as model:
        outputs = kflow.run(write_flow(kflow, flow), "--model", model.spec, timeout=600)

    assert outputs == {"count": 2, "titles": ["open: leak", "open: race"], "assignee": ""}
    where = model.conversations[0].tools["t__bugs_search"]["properties"]["where"]
    assert where["properties"]["state"]["enum"] == ["open", "fixed"]
    refused, found = model.conversations[1].answers
    assert "give some words" in refused["error"] and found["titles"] == ["fixed: oops"]
