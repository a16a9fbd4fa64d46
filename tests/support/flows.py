"""Flows written for a test, over the tools in tests/plugins/toy.c."""

import json
import sqlite3
import textwrap
import time
from contextlib import closing

from support.plugins import install_plugin


def write_flow(kflow, text, name="flow"):
    """Returns the path of the flow."""
    install_plugin(kflow, "toy")
    path = kflow.cwd / f"{name}.yaml"
    path.write_text(textwrap.dedent(text).lstrip("\n"))
    return path


def query(kflow, sql, *parameters):
    with closing(sqlite3.connect(kflow.home / "data" / "trajectories.db")) as store:
        return store.execute(sql, parameters).fetchall()


def statuses(kflow):
    return {run["id"]: run["status"] for run in json.loads(kflow("runs", "--json").stdout)}


def outline(kflow, run="last"):
    return [(span["Nesting"], span["Type"], span["Name"]) for span in kflow.spans(run)]


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.005)
