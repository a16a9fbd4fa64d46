"""The patch-triage flow on a small tree. The model is scripted, which proves only the machinery."""

import pytest
from support.models import Call, StandIn

CODE = "int tunnel_open(void)\n{\n\treturn 1;\n}\n"
WORTHLESS = Call("set-results", WorthFuzzing=False, Reasoning="Out of reach.")


@pytest.fixture
def change(repo):
    def commit(path):
        repo.commit({path: CODE, "net/Kconfig": 'config TUNNEL\n\tbool "Tunnels"\n'})
        repo.commit({path: CODE.replace("1", "2")})
        return ["--src", repo]

    return commit


def test_rules_spare_the_model(kflow, change):
    with StandIn([]) as model:
        outputs = kflow.run("patch-triage", *change("arch/arm64/a.c"), "--model", model.spec)
    assert not model.requests
    assert "another architecture" in outputs.pop("Reasoning")
    assert outputs == {
        "WorthFuzzing": False,
        "FocusSymbols": [],
        "EnableConfigs": [],
        "NeedsKMSAN": False,
        "KMSANReasoning": "",
        "DecidedBy": "rules",
    }


def test_with_no_model_the_changed_functions_are_the_answer(kflow, change):
    outputs = kflow.run("patch-triage", *change("arch/arm64/a.c"), "--target-arch", "arm64")
    assert outputs["WorthFuzzing"] and outputs["DecidedBy"] == "rules"
    assert outputs["FocusSymbols"] == ["tunnel_open"]
    assert "no model" in outputs["KMSANReasoning"]


def test_without_rules_it_needs_a_model(kflow, change, tmp_path):
    (tmp_path / "in.json").write_text('{"UseRules": false}')
    done = kflow("run", "patch-triage", *change("net/a.c"), "--input", "in.json", status=None)
    assert done.returncode in (1, 2) and "--model" in done.stderr


@pytest.mark.parametrize("rules", ["true", "false"])
def test_an_unknown_architecture_costs_nothing(kflow, change, tmp_path, rules):
    (tmp_path / "in.json").write_text(f'{{"UseRules": {rules}, "TargetArch": "vax"}}')
    with StandIn([]) as model:
        options = ["--input", "in.json", "--model", model.spec]
        done = kflow("run", "patch-triage", *change("net/a.c"), *options, status=2)
    assert "vax" in done.stderr and "amd64" in done.stderr and not model.requests


def test_a_false_verdict_drops_the_functions_that_rules_found(kflow, change):
    with StandIn([WORTHLESS]) as model:
        outputs = kflow.run("patch-triage", *change("net/a.c"), "--model", model.spec)
    assert outputs["FocusSymbols"] == [] and outputs["DecidedBy"] == "model"
    assert not outputs["WorthFuzzing"] and outputs["KMSANReasoning"] == ""


def test_both_agents_with_a_correction(kflow, change):
    verdict = {"WorthFuzzing": True, "Reasoning": "Sockets reach it."}
    script = [
        Call("set-results", **verdict, FocusSymbols=["tunnel_opne"]),
        Call(
            "set-results", **verdict, FocusSymbols=["tunnel_open"], EnableConfigs=["CONFIG_TUNNEL"]
        ),
        Call("set-results", NeedsKMSAN=True, KMSANReasoning="Padding is copied out."),
    ]
    with StandIn(script) as model:
        outputs = kflow.run("patch-triage", *change("net/a.c"), "--model", model.spec)

    first, corrected, kmsan = model.conversations
    assert "tunnel_open" in first.prompt.split("diff --git")[0] and "+\treturn 2;" in first.prompt
    assert "did you mean 'tunnel_open'" in corrected.answers[0]["error"]
    assert "Sockets reach it." in kmsan.prompt
    assert outputs == verdict | {
        "FocusSymbols": ["tunnel_open"],
        "EnableConfigs": ["TUNNEL"],
        "NeedsKMSAN": True,
        "KMSANReasoning": "Padding is copied out.",
        "DecidedBy": "model",
    }
