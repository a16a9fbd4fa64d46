"""kflow(1), against the program that it describes."""

import re

import pytest
from support import ROOT
from support.install import commands_of, options_of
from support.machine import PATH, run


@pytest.fixture(scope="module")
def page(prefix):
    env = {"PATH": PATH, "LANG": "C.UTF-8", "MANWIDTH": "400"}
    done = run("man", "--warnings", "--local-file", prefix / "share/man/man1/kflow.1", env=env)
    assert done.stderr == ""
    return done.stdout


def test_each_command_is_there_with_its_options(page, kflow):
    sections = dict(re.findall(r"^   kflow (\w+)(.*\n(?:\n|    .*\n)*)", page, re.MULTILINE))
    assert list(sections) == commands_of(kflow)
    for command, text in sections.items():
        for option, description in options_of(kflow, command).items():
            entry = rf"{option}\b\S*\s+{re.escape(description)}"
            assert option == "--help" or re.search(entry, text), (command, option)


def test_each_exit_status_is_there(page):
    statuses = re.findall(r"KF_EXIT_\w+ = (\d+)", (ROOT / "core/cli/cli.h").read_text())
    section = re.search(r"^EXIT STATUS\n(.*?)^\S", page, re.MULTILINE | re.DOTALL)[1]
    assert re.findall(r"^ +(\d+) ", section, re.MULTILINE) == statuses


def test_each_documented_variable_is_there(page):
    variables = set(re.findall(r"KFLOW_[A-Z_]+", (ROOT / "docs/configuration.md").read_text()))
    assert variables and [name for name in variables if name not in page] == []
