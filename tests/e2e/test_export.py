"""Exports, and going on from one in another home."""

import base64
import hashlib
import json

import pytest
from google.protobuf import json_format
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from support.cli import Kflow
from support.flows import statuses, write_flow
from support.models import Call, QuotaSpent, StandIn, Turn, Usage

FLOW = """
    inputs:
      Notes: {type: path, default: ""}
    outputs: [Content]
    steps:
      - {action: append, with: {File: log, Line: first}}
      - {agent: writer, prompt: Write., tools: [append], results: {Count: int}}
      - {action: append, with: {File: log, Line: last}}
"""
USAGE = Usage(input=1000, cached=400, output=50, thinking=150)
FIRST = Turn(thoughts="Hm.", calls=[Call("append", File="log", Line="one")], usage=USAGE)
CONTENT = {"Content": "base\nchange\nfirst\none\nlast\n"}


@pytest.fixture
def bundle(kflow, repo):
    """The export of the run "w", which is paused after two edits."""
    repo.commit({"log": "base\n"})
    repo.commit({"log": "base\nchange\n"})
    with StandIn([FIRST, QuotaSpent()], "openai") as model:
        flow = write_flow(kflow, FLOW)
        kflow("run", flow, "--src", repo, "--id", "w", "--model", model.spec, status=3)
    return json.loads(kflow("export", "w", "--format", "json").stdout)


@pytest.fixture
def other(kflow, bundle, tmp_path):
    """Another user's kflow."""
    (tmp_path / "other").mkdir()
    other = Kflow(tmp_path / "other", cwd=tmp_path / "other")
    other.env["KFLOW_PLUGIN_PATH"] = kflow.env["KFLOW_PLUGIN_PATH"]
    return other


def attach(bundle, name, content, blob=None):
    blob = blob or hashlib.sha256(content).hexdigest()
    bundle["blobs"][blob] = base64.b64encode(content).decode()
    bundle["attachments"].append({"seq": 1, "name": name, "blob": blob})


def finish(kflow, *args, **options):
    with StandIn([Call("set-results", Count=1)], "openai") as model:
        return json.loads(kflow(*args, "--json", "--model", model.spec, **options).stdout)


def test_json_comes_back_the_same_and_goes_on(bundle, other, repo):
    attach(bundle, "binary", bytes(range(256)))
    attach(bundle, "empty", b"")
    assert other("import", "-", stdin=json.dumps(bundle)).stdout == "w\n"
    other("export", "w", "--output", "again.json")
    assert json.loads((other.cwd / "again.json").read_text()) == bundle

    assert finish(other, "fork", "w", "/writer/turn-2", "--src", repo) == CONTENT
    assert finish(other, "resume", "w", cwd=str(repo)) == CONTENT
    assert other("import", "again.json").stdout != "w\n"


@pytest.mark.parametrize("digits", [40, 64])
def test_a_forged_blob_is_refused(bundle, other, digits):
    attach(bundle, "forged", b"other content", "a" * digits)
    assert "its hash" in other("import", "-", stdin=json.dumps(bundle), status=2).stderr
    assert not statuses(other)


def test_an_import_chooses_no_server_path_or_flow(kflow, bundle, other, repo):
    (kflow.cwd / "flow.yaml").write_text("not a flow")
    bundle["run"]["setup"]["imported"] = "checked"
    other("import", "-", stdin=json.dumps(bundle))
    assert "--model" in other("resume", "w", status=2).stderr
    assert "repository" in other("replay", "w", status=None).stderr.lower()

    bundle["run"]["setup"]["inputs"]["Notes"] = str(kflow.home)
    other("import", "-", "--id", "paths", stdin=json.dumps(bundle))
    for command in ["resume", "paths"], ["replay", "paths"], ["fork", "paths", "1"]:
        assert f"read {kflow.home}" in other(*command, status=2).stderr
    assert finish(other, "fork", "paths", "5", "--notes", ".", "--src", repo) == CONTENT
    other("replay", "last")

    other("import", "-", "--id", "own", "--trust", stdin=json.dumps(bundle))
    assert finish(other, "resume", "own") == CONTENT


def test_files_have_the_diffs_and_stay_in_their_folder(bundle, other, repo):
    for name in "../../../escape", "..", "README.md", "a b", "a_b", ".config":
        attach(bundle, name, name.encode())
    other("import", "-", stdin=json.dumps(bundle))
    export = ["export", "w", "--format", "files", "--output", "out", "--src", repo]
    other(*export)

    out = other.cwd / "out"
    assert (out / "change.diff").read_text().endswith(" base\n+change\n")
    assert (out / "edits.diff").read_text().endswith(" change\n+first\n+one\n")
    assert (out / ".config").read_text() == ".config"
    assert (out / "README.md").read_text().startswith("# Run w")
    assert len(list((out / "spans" / "1-append").iterdir())) == 6
    assert not list(other.cwd.parent.rglob("escape"))
    assert "in use" in other(*export, status=2).stderr


def read_trace(text):
    """OTLP/JSON has hex ids where protobuf's own JSON has base64."""

    def recode(fields):
        for key in fields.keys() & {"traceId", "spanId", "parentSpanId"}:
            fields[key] = base64.b64encode(bytes.fromhex(fields[key])).decode()
        return fields

    request = ExportTraceServiceRequest()
    json_format.ParseDict(json.loads(text, object_hook=recode), request)
    return request.resource_spans[0].scope_spans[0].spans


def test_otlp_fits_its_definitions_and_conventions(kflow, bundle):
    text = kflow("export", "w", "--format", "otlp").stdout
    spans = read_trace(text)
    assert [span.name.split()[0] for span in spans] == [
        *("invoke_workflow", "execute_tool", "invoke_agent", "chat", "execute_tool", "chat")
    ]
    assert {(len(span.trace_id), len(span.span_id)) for span in spans} == {(16, 8)}
    assert spans[3].parent_span_id == spans[2].span_id and not spans[0].parent_span_id
    assert spans[3].start_time_unix_nano == bundle["spans"][3]["started"] * 1000
    assert (spans[3].kind, spans[3].status.code, spans[5].status.code) == (3, 0, 2)

    call = {pair.key: pair.value for pair in spans[3].attributes}
    assert call["gen_ai.provider.name"].string_value == "openai"
    assert call["gen_ai.usage.input_tokens"].int_value == 1000
    assert call["gen_ai.usage.output_tokens"].int_value == 200
    assert "Write." not in text

    spans = read_trace(kflow("export", "w", "--format", "otlp", "--content").stdout)
    tool = {pair.key: pair.value.string_value for pair in spans[4].attributes}
    assert json.loads(tool["gen_ai.tool.call.arguments"]) == {"File": "log", "Line": "one"}


def test_a_failed_write_is_an_error(kflow, bundle):
    assert "cannot write" in kflow("export", "w", "--output", "/dev/full", status=1).stderr
    assert "json|aflow" in kflow("export", "w", "--format", "pdf", status=2).stderr
    assert "<html" in kflow("export", "w", "--format", "html").stdout
