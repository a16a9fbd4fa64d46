"""patch-triage beside two runs that syzbot recorded with aflow."""

import json
import re

import pytest
from support.models import Call, StandIn


class Recording:
    def __init__(self, path):
        parts = re.split(r"(?m)^(\d+)/(\d+) \S+ \S+ (\S+) (\S+)$", path.read_text())[1:]
        self.spans = [self._span(*parts[at : at + 5]) for at in range(0, len(parts), 5)]
        self.patch = self.spans[1]["Results"]["PatchDiff"]

    @staticmethod
    def _span(seq, nesting, kind, name, text):
        span = {"Seq": int(seq), "Nesting": int(nesting), "Type": kind, "Name": name}
        for key in "Args", "Results":
            start = re.search(rf"{key}: *\n", text).end()
            span[key] = json.JSONDecoder().raw_decode(text, start)[0]
        return span

    def calls(self):
        return [Call(span["Name"], **span["Args"]) for span in self.spans if span["Type"] == "tool"]


def tree_for(recording, repo):
    """The lines that the patch and the recorded search show, with filler between them."""
    path = recording.spans[4]["Args"]["PathPrefix"]
    lines = {}
    for number, text in re.findall(
        r"\.py[-:=](\d+)[-:=](.*)", recording.spans[4]["Results"]["Output"]
    ):
        lines[int(number)] = text
    for start, body in re.findall(r"(?m)^@@ -(\d+).*\n((?:[-+ ].*\n)+)", recording.patch):
        old = [line[1:] for line in body.splitlines() if not line.startswith("+")]
        lines.update(enumerate(old, int(start)))
    repo.commit({path: "".join(lines.get(n, "    pass") + "\n" for n in range(1, 270))})
    return repo


def assert_same_text(got, recorded):
    """In Debian's 6.1 the powerpc function lies a line lower than in the recorded tree."""
    if "Contents" not in recorded:
        assert got == recorded
        return
    ours, theirs = (
        [line.partition(":\t") for line in results["Contents"].splitlines(keepends=True)]
        for results in (got, recorded)
    )
    assert [line[:2] for line in ours] == [line[:2] for line in theirs]
    assert [line[2] for line in ours[1:]] == [line[2] for line in theirs[:-1]]


@pytest.fixture(params=["powerpc", "selftest"])
def case(request, shared, repo, tmp_path):
    recording = Recording(shared / "background" / f"trajectory-{request.param}-patch.txt")
    tree = (
        request.getfixturevalue("linux")
        if request.param == "powerpc"
        else tree_for(recording, repo)
    )
    (tmp_path / "recorded.patch").write_text(recording.patch)
    return recording, ["--src", tree, "--patch", tmp_path / "recorded.patch"]


def test_rules_reach_the_recorded_verdict(kflow, case):
    recording, source = case
    with StandIn([]) as model:
        outputs = kflow.run("patch-triage", *source, "--model", model.spec)
    assert not model.requests and outputs["DecidedBy"] == "rules"
    for name in "WorthFuzzing", "FocusSymbols", "NeedsKMSAN", "KMSANReasoning":
        assert outputs[name] == recording.spans[0]["Results"][name]


@pytest.mark.parametrize("provider", ["gemini", "openai-chat"])
def test_the_recorded_calls_give_the_recorded_spans(kflow, case, tmp_path, provider):
    recording, source = case
    (tmp_path / "in.json").write_text('{"UseRules": false}')
    with StandIn(recording.calls(), provider) as model:
        outputs = kflow.run("patch-triage", *source, "--input", "in.json", "--model", model.spec)

    def outline(spans):
        return [(span["Seq"], span["Nesting"], span["Type"], span["Name"]) for span in spans]

    spans = kflow.spans()
    assert outline(spans) == outline(recording.spans)
    assert_same_text(spans[4]["Results"], recording.spans[4]["Results"])
    assert spans[7]["Args"] == recording.spans[7]["Args"]
    assert outputs == recording.spans[0]["Results"] | {"EnableConfigs": [], "DecidedBy": "model"}
