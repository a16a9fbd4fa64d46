"""What the tests of an installed kflow share."""

import re

from support.machine import run


def files_below(folder):
    return sorted(path for path in folder.rglob("*") if not path.is_dir() or path.is_symlink())


def elf_files(folder):
    return [path for path in files_below(folder) if path.read_bytes().startswith(b"\x7fELF")]


def readelf(path, *options):
    return run("readelf", "--wide", *options, path, env={"PATH": "/usr/bin", "LC_ALL": "C"}).stdout


def commands_of(kflow):
    commands = re.findall(r"^  ([a-z]+) ", kflow("--help").stdout, re.MULTILINE)
    assert "run" in commands
    return commands


def options_of(kflow, *words):
    """Each long option in a command's help, and its description."""
    text = kflow(*words, "--help").stdout
    return dict(re.findall(r"^  (?:-., )?(--[\w-]+)\S* +(.*)", text, re.MULTILINE))
