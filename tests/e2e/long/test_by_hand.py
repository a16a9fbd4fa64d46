"""The script in an export does what the sandbox did."""

import json
import os
import subprocess

from support.flows import write_flow
from support.plugins import install_plugin

AWKWARD = 'it\'s $(touch oops) `x` \\ "y" a/src /source'


def test_a_sandboxed_command_can_be_repeated(kflow, repo):
    repo.commit({"a.c": "source\n"})
    request = {
        "Command": ["sh", "/in/d/run.sh", AWKWARD, "", "O=/out"],
        "Env": {"V": "a b"},
        "Files": {
            "d/run.sh": "#!/bin/sh\n{ cat a.c /in/data\n"
            'printf "%s|" "$V" "$1" "$2"; } >"${3#O=}/r"',
            "data": "/src %s stays\n",
        },
        "Read": ["r"],
    }
    flow = write_flow(
        kflow,
        """
        inputs: {Request: object}
        outputs: [Reply]
        steps: [{action: sandboxed}]
        """,
    )
    install_plugin(kflow, "sandboxed")
    outputs = kflow.run(flow, "--src", repo, "--sandbox", "jail", "--request", json.dumps(request))
    kflow("export", "last", "--format", "files", "--output", "out")

    (script,) = (kflow.cwd / "out").glob("command-*.sh")
    places = {"SRC": str(repo), "OUT": "made here"}
    subprocess.run(["sh", script], cwd=kflow.cwd, env=os.environ | places, check=True)
    assert (kflow.cwd / "made here" / "r").read_text() == outputs["Reply"]["Files"]["r"]
    assert AWKWARD in outputs["Reply"]["Files"]["r"]
    assert 'O="$OUT"' in (kflow.cwd / "out" / "README.md").read_text()
