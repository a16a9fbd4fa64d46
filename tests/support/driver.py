"""Holds a chat through core/model alone, with no flow or agent above it."""

import json
import os
import subprocess

from support import BUILD

DRIVER = BUILD / "libexec" / "tests" / "model-driver"
GREP = {
    "name": "grep",
    "description": "Searches.",
    "parameters": {"type": "object", "properties": {"Text": {"type": "string"}}},
}


class Outcomes(list):
    """A turn, vectors or {"error", "code"} for each step that used a model."""

    progress = ()


def drive(*steps, env=None, settings=None, **plan):
    """A step is a user's message, a list of answers, a stand-in to ask, or one of the driver's."""

    def convert(step):
        if isinstance(step, str):
            return {"user": step}
        if isinstance(step, list):
            return {"answers": step}
        return step if isinstance(step, dict) else {"ask": step.spec}

    plan = {"instruction": "Be brief.", "tools": [GREP], **plan}
    plan |= {"steps": list(map(convert, steps)), "settings": {"backoff": 0.001} | (settings or {})}
    done = subprocess.run(
        [DRIVER],
        input=json.dumps(plan),
        env={"PATH": os.environ["PATH"], "G_DEBUG": "fatal-warnings", "G_SLICE": "always-malloc"}
        | (env or {}),
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert (done.returncode, done.stderr) == (0, "")
    results, progress = json.loads(done.stdout)
    outcomes = Outcomes(results)
    outcomes.progress = progress
    return outcomes
