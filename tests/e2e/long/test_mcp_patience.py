"""What takes MCP's two sides seconds: waiting for a peer, and giving up on it."""

import pytest
from support import KFLOW
from support.flows import query
from support.mcp import Client, configure_servers, stand_in
from support.plugins import install_plugin


@pytest.mark.parametrize("manner", ["deaf", "slow"])
def test_a_server_that_does_not_answer_the_probe_in_time(kflow, manner):
    configure_servers(kflow, s=stand_in(manner))
    assert kflow.tool("s__text_count", {"the_text": "a"})["word_count"] == 1


def test_a_hung_server_is_replaced(kflow):
    configure_servers(kflow, s=stand_in(timeout=8))
    before, hung, after = kflow.tools("s__act", [{}, {"how": "hang"}, {}])
    assert "MCP server 's': it timed out after 8" in hung["error"]
    assert before["Data"]["pid"] != after["Data"]["pid"]


def test_a_program_that_is_no_server(kflow):
    configure_servers(kflow, s={"command": ["sleep", "600"], "timeout": 1})
    assert "timed out" in kflow("tool", "s__any", status=1).stdout


def test_the_end_of_input_ends_a_long_call(kflow):
    install_plugin(kflow, "toy")
    with Client(kflow) as client:
        slow = client.start_call("echo", Text="slow", Milliseconds=600_000)
    assert client.outcome(slow) == {"error": "interrupted"}
    assert query(kflow, "SELECT status FROM runs") == [("finished",)]


def test_kflow_as_its_own_server_comes_to_an_end(kflow):
    own = {"command": [str(KFLOW), "mcp"], "env": {"KFLOW_HOME": "$KFLOW_HOME"}}
    configure_servers(kflow, own=own)
    (kflow.home / "config" / "flows").mkdir()
    flow = "steps: [{action: own__parse-crash, with: {Log: all is well}}]"
    (kflow.home / "config" / "flows" / "circle.yaml").write_text(flow)
    assert kflow.tool("own__parse-crash", {"Log": "all is well"})["Crashed"] is False
