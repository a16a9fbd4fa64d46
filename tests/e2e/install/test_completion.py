"""Pressing Tab in bash and zsh, with the completion that each finds in the prefix."""

import json

import pytest
from support.cli import Kflow
from support.install import commands_of, options_of
from support.machine import run
from support.shell import Shell

FLOW = """
name: greet
description: Greet.
inputs:
  Manner: {type: string, choices: [warmly, curtly], default: warmly, doc: How}
outputs: [Greeting]
steps: [{set: {Greeting: hello}}]
"""


@pytest.fixture(scope="module")
def kflow(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    (home / "config/flows").mkdir(parents=True)
    (home / "config/flows/greet.yaml").write_text(FLOW)
    (home / "my flow.yaml").write_text(FLOW)
    (home / "linux").mkdir()
    (home / "list.jsonl").touch()
    kflow = Kflow(home, cwd=home)
    kflow.run("greet", "--id", "monday")
    return kflow


@pytest.fixture(scope="module", params=["bash", "zsh"])
def shell(request, prefix, kflow):
    paths = {"PATH": f"{prefix}/bin:{kflow.env['PATH']}", "XDG_DATA_DIRS": f"{prefix}/share"}
    shell = Shell(request.param, kflow.env | paths, kflow.home)
    yield shell
    shell.close()


@pytest.mark.parametrize(
    "line",
    [
        "do|ctor ",
        "--v|ersion ",
        "run patch-t|riage ",
        "run --src linux --quiet gr|eet ",
        "run --model openai:x@http://127.0.0.1:1 --id=x gr|eet ",
        "run my|\\ flow.yaml ",
        "run --work|tree ",
        "run test-patch --kernel-c|onfig ",
        "run test-patch --kernel-config lis|t.jsonl ",
        "run patch-triage --use-rules f|alse ",
        "run patch-triage --use-rules --targ|et-arch ",
        "run greet --manner c|urtly ",
        "run my\\ flow.yaml --man|ner ",
        "run ~/config/flows/greet.yaml --man|ner ",
        "run greet --src li|nux/",
        "run greet --src=li|nux/",
        "run greet --patch=lis|t.jsonl ",
        "run greet --id li|",
        "run greet gr|",
        "run no-such-flow --js|on ",
        "batch gr|eet ",
        "batch greet lis|t.jsonl ",
        "batch greet list.jsonl --on sl|urm ",
        "check greet patch-t|riage ",
        "tool grep|per ",
        "tools grepper read-f|ile ",
        "show mo|nday ",
        "show -d 2 la|st ",
        "diff last mo|nday ",
        "rm last mo|nday ",
        "export last --format ht|ml ",
        "export last --format=ht|ml ",
        "runs --status pa|used ",
        "runs --flow gr|eet ",
        "import lis|t.jsonl ",
        "plugin |new ",
        "nonsense li|",
    ],
)
def test_tab_adds_what_follows_the_bar(shell, line):
    typed, added = line.split("|")
    assert shell.complete(f"kflow {typed}") == f"kflow {typed}{added}"
    assert "complete:" not in shell.screen and "_kflow" not in shell.screen


def test_a_name_is_quoted_and_never_run(shell, kflow):
    (kflow.home / "config/flows/odd$(>ran).yaml").write_text(FLOW)
    assert shell.complete("kflow run odd").startswith("kflow run odd\\$\\(")
    assert not (kflow.home / "ran").exists()


def test_every_command_option_flow_and_tool_is_offered(prefix, kflow):
    def offered(*words):
        helper = [prefix / "libexec/kflow/complete", prefix / "bin/kflow"]
        done = run(*helper, *words, env=kflow.env)
        assert done.stderr == ""
        return set(done.stdout.splitlines()[1:])

    def names(listing):
        return {entry["name"] for entry in json.loads(kflow(listing, "--json").stdout)}

    assert offered("") == set(commands_of(kflow))
    assert offered("tool", "") == names("tools")
    assert offered("run", "") == names("flows")
    for words in [*([command] for command in commands_of(kflow)), ["run", "repair"]]:
        assert offered(*words, "--") == set(options_of(kflow, *words))
